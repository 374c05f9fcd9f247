package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/git"
)

// maxGuidelineBytes bounds each file, as every request to a reviewer carries them all.
const maxGuidelineBytes = 16 << 10

// readGuidelines joins the project's rules for reviewers. They come from the
// base, so that a change cannot rewrite the rules it is judged by.
func readGuidelines(ctx context.Context, repo *git.Repo, base string) (string, error) {
	var sections, seen []string
	for _, name := range []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"} {
		file, found, err := repo.File(ctx, base, name)
		if err != nil {
			return "", fmt.Errorf("reading %s: %w", name, err)
		}
		if !found || slices.Contains(seen, file.ID) {
			continue
		}
		seen = append(seen, file.ID)
		var content []byte
		if !file.Huge() {
			if content, err = repo.Blob(ctx, file.ID); err != nil {
				return "", fmt.Errorf("reading %s: %w", name, err)
			}
		}
		content = content[:min(len(content), maxGuidelineBytes)]
		text := blobText(content)
		if file.Size > maxGuidelineBytes {
			text += fmt.Sprintf("\n\n[%s is cut here, after %d of its %d bytes.]", name, len(content), file.Size)
		}
		if text = strings.TrimSpace(text); text != "" {
			sections = append(sections, "From "+name+":\n\n"+text)
		}
	}
	return strings.Join(sections, "\n\n"), nil
}
