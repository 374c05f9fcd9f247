package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// networkVariables lists the variables that tell git how to reach a server.
var networkVariables = []string{
	"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY",
	"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE",
}

// A Source is a repository to fetch from.
type Source struct {
	URL           string // an HTTP or HTTPS address, or a repository on this machine
	Authorization string // that header's value, which goes to URL alone
}

// FetchMergeBase fetches two commits by their full ids, unless they are here
// already, and returns their merge base, or "" if they have none. It deepens a
// shallow clone as far as that takes. It adds objects and writes no ref, not even
// FETCH_HEAD, and any number of processes may call it at once.
func (r *Repo) FetchMergeBase(ctx context.Context, from Source, a, b string) (string, error) {
	if !IsID(a) || !IsID(b) {
		return "", fmt.Errorf("%q and %q are not both commit ids", a, b)
	}
	boundary, err := r.path(ctx, "shallow")
	if err != nil {
		return "", err
	}
	// A fetch fails if another moves the boundary under it. Without one, they only add files.
	if _, err := os.Stat(boundary); err == nil {
		lock := flock.New(filepath.Join(filepath.Dir(boundary), "skillrun-fetch.lock"))
		if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
			return "", err
		}
		defer lock.Close()
	}
	// --depth is no use here: it would also cut history that the clone has.
	for _, depth := range [][]string{nil, {"--deepen=64"}, {"--deepen=1024"}, {"--unshallow"}} {
		if err := r.fetch(ctx, from, depth, a, b); err != nil {
			return "", err
		}
		base, err := r.MergeBase(ctx, a, b)
		if err != nil {
			return "", err
		}
		if hidden, err := r.mayHideBase(ctx, boundary, a, b, base); !hidden {
			return base, err
		}
	}
	return "", errors.New("the repository that was fetched from is shallow too, and lacks the merge base")
}

// mayHideBase reports whether the history of a or b is cut off before it reaches
// base, in which case the true merge base may be another.
func (r *Repo) mayHideBase(ctx context.Context, boundary, a, b, base string) (bool, error) {
	cut, err := os.ReadFile(boundary)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case base == "":
		return true, nil
	}
	ends, err := r.Run(ctx, "rev-list", "--max-parents=0", a, b, "^"+base)
	return slices.ContainsFunc(strings.Fields(ends), func(id string) bool { return strings.Contains(string(cut), id) }), err
}

// RemoteTip returns the newest commit of a branch of the source, or "" if it has no such branch.
func (r *Repo) RemoteTip(ctx context.Context, from Source, branch string) (string, error) {
	ref := "refs/heads/" + branch
	refs, err := r.reaching(from).Run(ctx, "ls-remote", "--heads", "--upload-pack=git-upload-pack", "--end-of-options", from.URL, ref)
	for line := range strings.SplitSeq(refs, "\n") {
		if id, found := strings.CutSuffix(line, "\t"+ref); found && err == nil {
			return id, nil
		}
	}
	return "", err
}

func (g runner) fetch(ctx context.Context, from Source, flags []string, ids ...string) error {
	_, err := g.reaching(from).Run(ctx, slices.Concat(
		[]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--upload-pack=git-upload-pack"},
		flags, []string{"--end-of-options", from.URL}, ids)...)
	return err
}

// reaching returns a runner that may talk to the source.
func (g runner) reaching(from Source) runner {
	g.objects = "" // what is fetched is not quarantined
	protocol := "file"
	if scheme, _, _ := strings.Cut(from.URL, "://"); scheme == "http" || scheme == "https" {
		protocol = scheme
	}
	g.env = slices.Concat(g.env, []string{"GIT_ALLOW_PROTOCOL=" + protocol}, inherit(networkVariables))
	g.settings = slices.Concat(g.settings, []setting{
		{"url." + from.URL + ".insteadof", from.URL}, // the longest match wins, so nothing rewrites it
		{"protocol.version", "2"},                    // in which any commit may be asked for
		{"credential.helper", ""},
		{"core.askpass", ""},
		{"core.alternaterefscommand", "true"},
		{"fetch.bundleuri", ""},
		{"fetch.writecommitgraph", "false"},
		{"http.lowspeedlimit", "1"},
		{"http.lowspeedtime", "120"},
	})
	if from.Authorization != "" {
		http := "http." + from.URL
		g.settings = append(g.settings,
			setting{http + ".extraheader", ""}, // drops the one that a CI checkout left, as two are refused
			setting{http + ".extraheader", "Authorization: " + from.Authorization},
			setting{http + ".followredirects", "false"}, // git would take the header along
		)
	}
	return g
}
