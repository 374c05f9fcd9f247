package git

import (
	"context"
	"strconv"
	"strings"
)

// SplitRange takes two object ids apart that stand as BASE..HEAD. Any other text is a head without a base.
func SplitRange(text string) (base, head string) {
	if base, head, _ := strings.Cut(text, ".."); IsID(base) && IsID(head) {
		return base, head
	}
	return "", text
}

// Show returns the content of the objects that names such as "HEAD:./file" stand for, in the repository
// that holds dir, with one process. It follows symbolic links inside a revision, and leaves out what is missing.
func Show(ctx context.Context, dir string, names ...string) (map[string]string, error) {
	cmd := hardened(dir).given(strings.Join(names, "\n")+"\n").command(ctx, "cat-file", "--batch", "--follow-symlinks")
	out, err := cmd.Output()
	if err != nil {
		if err = failure(ctx, cmd, err); !says(err, "promisor") { // git may stop at the first that a partial clone lacks
			return nil, err
		}
	}
	contents, rest := map[string]string{}, string(out)
	for _, name := range names {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
		if err != nil || size >= len(rest) {
			continue
		}
		if id, _, _ := strings.Cut(header, " "); IsID(id) { // and no link that leads nowhere
			contents[name] = rest[:size]
		}
		rest = rest[size+1:]
	}
	return contents, nil
}
