package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// rawAttributes turn off every conversion, so that a blob has the bytes of its file.
const rawAttributes = "* -text !eol -filter -ident -working-tree-encoding !merge\n"

// A Store keeps states of a repository's work tree, and of copies of it, byte for byte. It is a git directory
// of its own, which borrows the repository's objects, reads none of its settings and adds nothing to it.
type Store struct {
	runner
	gitDir string
	source *Repo
}

// OpenStore opens the store in dir, and makes it if need be. Temporary files go beside it.
func (r *Repo) OpenStore(ctx context.Context, dir string) (*Store, error) {
	g := r.runner
	g.dir, g.objects = filepath.Dir(dir), ""
	g.settings = append(slices.Clip(g.settings),
		setting{"init.defaultrefformat", "files"}, setting{"core.sparsecheckout", "false"}, setting{"core.ignorestat", "false"},
		setting{"core.compression", "1"}, setting{"core.quotepath", "false"}, setting{"checkout.workers", "0"},
		setting{"merge.directoryrenames", "false"}, setting{"user.name", "skillrun"}, setting{"user.email", "skillrun@example.invalid"})
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := r.initStore(ctx, g, dir); err != nil {
			return nil, err
		}
	}
	g.env = append(slices.Clip(g.env), "GIT_DIR="+dir, "GIT_AUTHOR_DATE="+initDate, "GIT_COMMITTER_DATE="+initDate)
	return &Store{g, dir, r}, nil
}

func (r *Repo) initStore(ctx context.Context, g runner, dir string) error {
	if !mentions(ctx, r.runner, "merge-tree", "--write-tree") {
		return cmp.Or(ctx.Err(), errors.New("this git is too old to merge worktrees: install git 2.38 or later"))
	}
	out, err := r.Run(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects", "--git-path", "info/exclude", "--git-path", "shallow")
	if err != nil {
		return err
	}
	facts := strings.Split(out, "\n")
	temporary, err := os.MkdirTemp(g.dir, "tmp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	if _, err := g.Run(ctx, "init", "--quiet", "--template=", "--object-format="+facts[0], temporary); err != nil {
		return err
	}
	files := map[string]string{"objects/info/alternates": facts[1] + "\n", "info/attributes": rawAttributes}
	for name, from := range map[string]string{"info/exclude": facts[2], "shallow": facts[3]} {
		if content, err := os.ReadFile(from); err == nil {
			files[name] = string(content)
		}
	}
	made := filepath.Join(temporary, ".git")
	if err := writeFiles(made, files); err != nil {
		return err
	}
	return os.Rename(made, dir)
}

// mentions reports whether the usage of a git command has an option.
func mentions(ctx context.Context, g runner, command, option string) bool {
	cmd := g.command(ctx, command, "-h")
	out, _ := cmd.Output() // asking for the usage counts as a failure
	return strings.Contains(string(out)+fmt.Sprint(cmd.Stderr), option)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(content), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// A Folder is a work tree, with the index in which a [Store] remembers its files.
type Folder struct{ Top, Index string }

// in calls use with a runner for a folder. It works on a copy of the index, so that a crash leaves no lock on that.
func (s *Store) in(f Folder, use func(runner) error) error {
	temporary, err := os.MkdirTemp(s.dir, "tmp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	g := s.runner
	g.dir, g.index = f.Top, filepath.Join(temporary, "index")
	g.env = append(slices.Clip(g.env), "GIT_WORK_TREE="+f.Top)
	if f.Index == "" {
		return use(g)
	}
	if err := copyIndex(f.Index, g.index); err != nil {
		return err
	}
	if err := use(g); err != nil {
		return err
	}
	return os.Rename(g.index, f.Index)
}

// Files lists the paths of the repository's work tree that are tracked, or else not ignored. A nested repository is one path.
func (s *Store) Files(ctx context.Context) ([]string, error) {
	return s.source.records(ctx, listFiles...)
}

var listFiles = []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}

// FilesIn is as Files, for a folder that [Store.CheckOut] made.
func (s *Store) FilesIn(ctx context.Context, f Folder) (names []string, err error) {
	err = s.in(f, func(g runner) error {
		names, err = g.records(ctx, listFiles...)
		return err
	})
	return names, err
}

// Included lists the ignored paths of the repository that match the patterns in a file, which is in the format of .gitignore.
func (s *Store) Included(ctx context.Context, patterns string) ([]string, error) {
	matching, err := s.source.records(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
	if err != nil {
		return nil, err
	}
	untracked, err := s.source.records(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	slices.Sort(untracked)
	return slices.DeleteFunc(matching, func(name string) bool {
		_, found := slices.BinarySearch(untracked, name)
		return found
	}), err
}

// Record stores a tree of exactly these files and links of a folder, and of plain files that are stored already.
func (s *Store) Record(ctx context.Context, f Folder, names []string, stored []Entry) (tree string, _ error) {
	err := s.in(f, func(g runner) error {
		known, err := g.records(ctx, "ls-files", "-z")
		if err != nil {
			return err
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		var gone, entries strings.Builder
		for _, name := range known {
			if _, found := slices.BinarySearch(names, name); !found {
				gone.WriteString(name + "\x00")
			}
		}
		for _, e := range stored {
			fmt.Fprintf(&entries, "100644 %s\t%s\x00", e.ID, e.Path)
		}
		for _, update := range [][]string{
			{gone.String(), "--force-remove", "--stdin"},
			{entries.String(), "--index-info"},
			{nulTerminated(names), "--add", "--remove", "--replace", "--stdin"},
		} {
			if update[0] == "" {
				continue
			}
			if _, err := g.withInput(update[0]).Run(ctx, append([]string{"update-index", "-z"}, update[1:]...)...); err != nil {
				return err
			}
		}
		tree, err = g.Run(ctx, "write-tree")
		return err
	})
	return tree, err
}

func nulTerminated(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, "\x00") + "\x00"
}

// CommitTree returns a commit of a tree, which is the parent itself if that has the tree. The parent may be "".
func (s *Store) CommitTree(ctx context.Context, tree, parent string) (string, error) {
	if parent == "" {
		return s.commit(ctx, tree)
	}
	if same, err := s.Run(ctx, "rev-parse", parent+"^{tree}"); err != nil || same == tree {
		return parent, err
	}
	return s.commit(ctx, tree, "-p", parent)
}

func (s *Store) commit(ctx context.Context, tree string, parents ...string) (string, error) {
	return s.Run(ctx, slices.Concat([]string{"commit-tree", "-m", "Uncommitted work"}, parents, []string{tree})...)
}

// Clean removes all from a folder that is not in the tree which was last recorded of it, its repository too.
func (s *Store) Clean(ctx context.Context, f Folder) error {
	return s.in(f, func(g runner) error {
		_, err := g.Run(ctx, "clean", "-ffdxq")
		return cmp.Or(err, os.RemoveAll(filepath.Join(f.Top, ".git")))
	})
}

// CheckOut gives an empty or cleaned folder the files of a tree, and makes it a repository that has the source's refs, with a commit
// as its HEAD. The store never reads that repository, so whoever works in the folder may change it.
func (s *Store) CheckOut(ctx context.Context, f Folder, tree, head string, changed bool) error {
	own, dir := filepath.Join(f.Top, ".git"), s.gitDir
	refs, err := s.source.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return err
	}
	files := map[string]string{"HEAD": head + "\n", "objects/info/alternates": filepath.Join(dir, "objects") + "\n"}
	if refs != "" {
		files["packed-refs"] = refs + "\n"
	}
	for _, name := range []string{"config", "info/attributes", "info/exclude", "shallow"} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			files[name] = string(content)
		}
	}
	if err := cmp.Or(writeFiles(own, files), os.Mkdir(filepath.Join(own, "refs"), 0o777)); err != nil {
		return err
	}
	return s.in(f, func(g runner) error {
		if _, err := g.Run(ctx, "read-tree", "--reset", "-u", tree); err != nil {
			return err
		}
		err := copyIndex(g.index, filepath.Join(own, "index"))
		if g.index = filepath.Join(own, "index"); err == nil && changed {
			_, err = g.Run(ctx, "read-tree", "--reset", head)
		}
		return err
	})
}

// Export writes some files of a tree into a folder.
func (s *Store) Export(ctx context.Context, tree string, names []string, dir string) error {
	return s.in(Folder{Top: dir}, func(g runner) error {
		_, err := g.Run(ctx, "read-tree", tree)
		if err == nil {
			_, err = g.withInput(nulTerminated(names)).Run(ctx, "checkout-index", "-z", "--stdin")
		}
		return err
	})
}

// Changes lists what differs between two trees. A file that was renamed is two changes.
func (s *Store) Changes(ctx context.Context, from, to string) (changes []Delta, _ error) {
	records, err := s.records(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	for ; len(records) >= 2; records = records[2:] { // the modes, ids and status, and then the path
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		changes = append(changes, Delta{Old: rawEntry(fields[0], fields[2], records[1]), New: rawEntry(fields[1], fields[3], records[1])})
	}
	return changes, err
}

// Diff writes the changes between two trees, except those to some paths. With binary, `git apply` takes all of it.
func (s *Store) Diff(ctx context.Context, to io.Writer, from, tree string, binary bool, except []string) error {
	args := []string{"diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv"}
	if binary {
		args = append(args, "--binary")
	}
	args = append(args, from, tree, "--")
	for _, name := range except {
		args = append(args, ":(top,exclude,literal)"+name)
	}
	cmd := s.command(ctx, args...)
	cmd.Stdout = to
	if err := cmd.Run(); err != nil {
		return failure(ctx, cmd, err)
	}
	return nil
}

// Merge merges the changes from base to theirs into ours, all of them trees. It returns a tree, or else the paths that conflict.
func (s *Store) Merge(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	if ours == base {
		return theirs, nil, nil
	}
	if base, err = s.commit(ctx, base); err != nil {
		return "", nil, err
	}
	ours, oursErr := s.commit(ctx, ours, "-p", base)
	theirs, err = s.commit(ctx, theirs, "-p", base)
	if err := cmp.Or(oursErr, err); err != nil {
		return "", nil, err
	}
	cmd := s.command(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	out, err := cmd.Output()
	records := strings.Split(strings.TrimRight(string(out), "\x00"), "\x00")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && len(records) > 1 {
		for _, name := range records[1:] { // where a file meets a folder, git puts its side after the name
			conflicts = append(conflicts, strings.TrimSuffix(strings.TrimSuffix(name, "~"+ours), "~"+theirs))
		}
		return "", conflicts, nil
	} else if err != nil || !IsID(records[0]) {
		return "", nil, failure(ctx, cmd, err)
	}
	return records[0], nil, nil
}
