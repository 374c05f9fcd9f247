package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// maxGuidelineBytes bounds each file of guidelines.
	maxGuidelineBytes = 16 << 10
	// folderBudget bounds what folders add to the root's guidelines in one request.
	folderBudget = 48 << 10
	// maxFolderBytes bounds the guidelines of all the folders of a Change.
	maxFolderBytes = 1 << 20
)

// GuidelinesFor returns the guidelines that apply to files: the root's, then those
// of each folder above one of them, outermost first. A folder whose guidelines do
// not fit is named as left out.
func GuidelinesFor(files []File, change Change) string {
	var sections, leftOut []string
	if change.Guidelines != "" {
		sections = append(sections, "--- For the whole repository\n\n"+change.Guidelines)
	}
	above := foldersAbove(files)
	folders := slices.DeleteFunc(slices.Clone(change.Folders), func(f Folder) bool { return !above[f.Path] })
	slices.SortStableFunc(folders, func(a, b Folder) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	room := folderBudget
	for _, f := range folders {
		if len(f.Guidelines) > room {
			leftOut = append(leftOut, showPath(f.Path))
			continue
		}
		room -= len(f.Guidelines)
		sections = append(sections, fmt.Sprintf("--- For files under %s\n\n%s", showPath(f.Path), f.Guidelines))
	}
	if len(leftOut) > 0 {
		sections = append(sections, fmt.Sprintf("[Left out for their length: the guidelines of %.2000s.]", strings.Join(leftOut, ", ")))
	}
	return cmp.Or(strings.Join(sections, "\n\n"), "(none)")
}

// foldersAbove returns the folders below the root that lead to files, each with its slash.
func foldersAbove(files []File) map[string]bool {
	folders := map[string]bool{}
	for _, f := range files {
		for i, c := range f.Path {
			if c == '/' {
				folders[f.Path[:i+1]] = true
			}
		}
	}
	return folders
}

func (c *collector) addGuidelines(ctx context.Context) (err error) {
	if c.Guidelines, err = c.readGuidelines(ctx, ""); err != nil {
		return err
	}
	size := 0
	for _, folder := range slices.Sorted(maps.Keys(foldersAbove(c.Files))) {
		text, err := c.readGuidelines(ctx, folder)
		if err != nil {
			return err
		}
		if text == "" {
			continue
		}
		size += len(text)
		if size > maxFolderBytes {
			text = "[Left out: the folders of this change have too many guidelines.]"
		}
		c.Folders = append(c.Folders, Folder{folder, text})
	}
	return nil
}

// readGuidelines joins one folder's rules for reviewers.
func (c *collector) readGuidelines(ctx context.Context, folder string) (string, error) {
	var sections, seen []string
	for _, name := range []string{folder + "REVIEW.md", folder + "AGENTS.md", folder + "CLAUDE.md"} {
		file, text, err := c.base.follow(ctx, name)
		if err != nil {
			return "", err
		}
		if file.ID == "" || slices.Contains(seen, file.ID) || c.withheld(name) != "" || c.withheld(file.Path) != "" {
			continue
		}
		seen = append(seen, file.ID)
		if len(text) > maxGuidelineBytes || file.Huge() {
			text = strings.ToValidUTF8(text[:min(len(text), maxGuidelineBytes)], "")
			text += fmt.Sprintf("\n\n[%s is cut here, after %d of its %d bytes.]", showPath(name), len(text), file.Size)
		}
		if text = strings.TrimSpace(text); text != "" {
			sections = append(sections, "From "+showPath(name)+":\n\n"+text)
		}
	}
	return strings.Join(sections, "\n\n"), nil
}
