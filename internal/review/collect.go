package review

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillrun/internal/git"
)

// maxChangeBytes leaves room for the rest of a Change within a workflow value's 16 MiB.
const maxChangeBytes = 14 << 20

// Collect gathers the change that target names in the repository that holds dir:
//
//	(empty)              uncommitted work, or else the current branch against the default branch
//	staged               the index
//	A..B, A...B          what B adds since its merge base with A
//	HEAD, a commit id    that commit, against its first parent
//	main, v1.2, HEAD~3   what HEAD adds since the default branch, a tag or a relative name
//	another branch       what it adds to the default branch
//
// A diff holds the function around each change, so it may show more unchanged lines
// than git's three. Guidelines and .reviewignore are read from the base.
//
// Git pathspecs after "--", relative to dir, narrow it. The index and the work
// tree are left as they are. A change with no files is not an error: its Summary says why.
func Collect(ctx context.Context, dir, target string) (Change, error) {
	name, paths, err := parseTarget(target)
	if err != nil {
		return Change{}, err
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return Change{}, err
	}
	defer repo.Close()
	scope := git.Scope{Dir: dir, Paths: paths}
	c, err := resolveTarget(ctx, repo, name, scope)
	if err != nil {
		return Change{}, err
	}
	unmatched, err := repo.Unmatched(ctx, c.base, c.head, scope)
	if err != nil {
		return Change{}, err
	}
	if len(unmatched) > 0 {
		return Change{}, fmt.Errorf("no file on either side of %s matches %s: paths after `--` are relative to the current folder", c.target, quoteTargetPaths(unmatched))
	}
	deltas, err := repo.Deltas(ctx, c.base, c.head, scope)
	if err != nil {
		return Change{}, err
	}

	change := Change{Target: c.target, Summary: c.summary(paths, len(deltas) == 0), Base: c.base, Head: c.head, Files: []File{}, Skipped: []Skipped{}}
	if len(paths) > 0 {
		change.Target += " -- " + quoteTargetPaths(paths)
	}
	base, err := listBase(ctx, repo, c.base)
	if err != nil {
		return Change{}, err
	}
	ignored, err := readIgnoreRules(ctx, base)
	if err != nil {
		return Change{}, err
	}
	if err := change.collectFiles(ctx, repo, deltas, ignored); err != nil {
		return Change{}, err
	}
	if err := change.collectGuidelines(ctx, base); err != nil {
		return Change{}, err
	}
	return change, nil
}

// collectFiles puts each delta in either Files or Skipped.
func (c *Change) collectFiles(ctx context.Context, repo *git.Repo, deltas []git.Delta, ignored ignoreRules) error {
	var files []File
	var texts []git.Delta
	for _, d := range deltas {
		file := fileOfDelta(d)
		text, reason, err := triageDelta(ctx, repo, d, ignored)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		if reason != "" {
			c.Skipped = append(c.Skipped, Skipped{file.Path, reason})
			continue
		}
		files = append(files, file)
		texts = append(texts, text)
	}

	size := 0
	err := repo.Hunks(ctx, texts, func(i int, hunks []byte) error {
		file := &files[i]
		file.Diff = blobText(hunks)
		file.countLines()
		size += encodedSize(*file)
		if size > maxChangeBytes {
			return fmt.Errorf("the diffs of the %d files to review pass %d MiB: narrow the target with paths after `--`, as in `-- src/`", len(files), maxChangeBytes>>20)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := widenFiles(ctx, repo, files, texts, maxChangeBytes-size); err != nil {
		return err
	}
	for _, file := range files {
		if file.Diff == "" {
			c.Skipped = append(c.Skipped, Skipped{file.Path, "only line endings changed"})
		} else {
			c.Files = append(c.Files, file)
		}
	}
	slices.SortFunc(c.Skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// widenFiles gives each file's diff its enclosing functions, as long as there is room.
func widenFiles(ctx context.Context, repo *git.Repo, files []File, texts []git.Delta, room int) error {
	for i, d := range texts {
		file := files[i]
		lang, known := languageOf(file.Path)
		if !known || file.Diff == "" || d.Old.ID == "" || d.New.ID == "" || d.New.Size > maxOutlinedFile {
			continue
		}
		content, err := repo.Blob(ctx, d.New.ID)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		file.Diff = widen(file.Diff, blobText(content), lang)
		if growth := encodedSize(file) - encodedSize(files[i]); growth <= room {
			files[i] = file
			room -= growth
		}
	}
	return nil
}

func (f *File) countLines() {
	f.Added, f.Removed = strings.Count(f.Diff, "\n+"), strings.Count(f.Diff, "\n-")
}

// encodedSize is what a file counts against the limit of a Change.
func encodedSize(f File) int {
	encoded, _ := json.Marshal(f) // it is plain data
	return len(encoded)
}

func fileOfDelta(d git.Delta) File {
	file := File{Path: pathText(d.Path()), Status: "modified"}
	switch {
	case d.Old.ID == "":
		file.Status = "added"
	case d.New.ID == "":
		file.Status = "deleted"
	case d.Old.Path != d.New.Path:
		file.Status, file.OldPath = "renamed", pathText(d.Old.Path)
	}
	return file
}

var blobCleaner = strings.NewReplacer("\r\n", "\n", "\x00", "\uFFFD")

// blobText makes content valid UTF-8 with LF line ends.
func blobText(content []byte) string {
	return blobCleaner.Replace(strings.ToValidUTF8(string(content), "\uFFFD"))
}

// pathText escapes a name that is not UTF-8, as replacing its bytes could make two names one.
func pathText(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	quoted := strconv.Quote(path)
	return quoted[1 : len(quoted)-1]
}
