package git

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

const lfsFilter = "lfs"

// harmlessFilters are known to encrypt nothing. Any other may, since no filter is ever run to find out.
var harmlessFilters = []string{lfsFilter, "nbstripout"}

var (
	filterKey = lazy.Regexp(`^filter\.(.*)\.(clean|smudge|process)$`)
	// encryptionTool matches the filters of git-crypt, transcrypt and their like. They count also
	// where no setting defines them, as in a clone that is still locked.
	encryptionTool = lazy.Regexp(`crypt|^(sops|strongbox|age)\b`)
)

// Encrypts reports whether the settings define a filter that may encrypt files.
func (r *Repo) Encrypts() bool { return slices.ContainsFunc(r.filters, encrypting) }

func encrypting(filter string) bool { return filter != "" && !slices.Contains(harmlessFilters, filter) }

// Encrypted maps those of the paths that the work tree holds in the clear, and commits
// may not, to their filter's name. An attribute counts that the work tree, the index, HEAD or
// one of the commits has, as removing it leaves the file as secret as it was.
func (r *Repo) Encrypted(ctx context.Context, paths []string, commits ...string) (map[string]string, error) {
	all, err := r.filtered(ctx, paths, encrypting)
	if err != nil || !r.Encrypts() || len(paths) == 0 {
		return all, err
	}
	staged, stagedErr := r.filtered(ctx, paths, encrypting, "--cached")
	head, err := r.Commit(ctx, "HEAD")
	if err := cmp.Or(stagedErr, err); err != nil {
		return nil, err
	}
	maps.Copy(all, staged)
	for _, commit := range slices.Compact(append([]string{head}, commits...)) {
		found, err := r.EncryptedAt(ctx, commit, paths)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, found)
	}
	return all, nil
}

// EncryptedAt is [Repo.Encrypted] by the attributes of one commit or tree, and those that are in no commit.
func (r *Repo) EncryptedAt(ctx context.Context, rev string, paths []string) (map[string]string, error) {
	if len(paths) == 0 || rev == "" {
		return nil, nil
	}
	g, remove, err := r.withOwnIndex()
	if err != nil {
		return nil, err
	}
	defer remove()
	if _, err := g.run(ctx, "read-tree", "--end-of-options", rev); err != nil {
		return nil, err
	}
	return g.filtered(ctx, paths, encrypting, "--cached")
}

// filtered maps the paths that have a wanted filter to its name. An attribute that names a
// filter which no setting defines does nothing in git, and so counts only for an [encryptionTool].
func (g runner) filtered(ctx context.Context, paths []string, wanted func(string) bool, flags ...string) (map[string]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	records, err := g.given(strings.Join(paths, "\x00")+"\x00").records(ctx, slices.Concat([]string{"check-attr", "-z", "--stdin"}, flags, []string{"filter"})...)
	found := map[string]string{}
	for ; len(records) >= 3; records = records[3:] { // a path, the attribute and its value
		if filter := records[2]; wanted(filter) && (slices.Contains(g.filters, filter) || encryptionTool().MatchString(filter)) {
			found[records[0]] = filter
		}
	}
	return found, err
}
