package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"skillrun/internal/review"
	"skillrun/internal/sys/git"
	"skillrun/internal/text/plaintext"
)

// A sourceFile is a file of the commit that was reviewed.
type sourceFile struct {
	lines []string
	plain bool // it is UTF-8 without a NUL, so that a forge shows it as the reviewer saw it
}

func newSourceFile(content string) sourceFile {
	text := strings.ReplaceAll(content, "\r\n", "\n")
	f := sourceFile{plain: utf8.ValidString(text) && !strings.Contains(text, "\x00")}
	if !f.plain {
		text = plaintext.Escape(plaintext.Decode(content))
	}
	f.lines = strings.Split(text, "\n")
	return f
}

// readFiles reads the files that have findings, as they were reviewed.
func readFiles(ctx context.Context, repo *git.Repo, r review.Report) (map[string]sourceFile, error) {
	id, err := repo.Commit(ctx, r.Head)
	if err != nil {
		return nil, err
	}
	if id == "" {
		return nil, fmt.Errorf("cannot post: the commit that was reviewed is not in this repository: fetch it with `git fetch origin %s`", r.Head)
	}
	tree, err := repo.Tree(ctx, r.Head)
	if err != nil {
		return nil, err
	}
	files := map[string]sourceFile{}
	for _, finding := range r.Findings {
		entry, exists := tree.Find(finding.Path)
		if _, done := files[entry.Path]; exists && !done && entry.Kind != git.Submodule && !entry.Huge() {
			text, err := repo.Blob(ctx, entry.ID)
			if err != nil {
				return nil, err
			}
			files[entry.Path] = newSourceFile(string(text))
		}
	}
	return files, nil
}

// localDiff stands in for the forge's diff of files, which is better where it can
// be had: a forge takes no comment on a file that it finds too large to show.
func localDiff(ctx context.Context, repo *git.Repo, r review.Report, files map[string]sourceFile) (map[string]diffFile, error) {
	deltas, err := repo.Deltas(ctx, r.Base, r.Head, git.Scope{})
	if err != nil {
		return nil, err
	}
	deltas = slices.DeleteFunc(deltas, func(d git.Delta) bool {
		return !files[d.New.Path].plain || d.Old.Kind == git.Submodule || d.Old.Huge()
	})
	shown := map[string]diffFile{}
	err = repo.Hunks(ctx, deltas, nil, func(i int, hunks []byte) error {
		d := deltas[i]
		shown[d.New.Path] = diffFile{oldPath: cmp.Or(d.Old.Path, d.New.Path), patch: string(hunks)}
		return nil
	})
	return shown, err
}
