package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Holds reports whether the file or link at an entry's path has exactly the entry's content.
func Holds(root *os.Root, e Entry) bool {
	sum := sha1.New()
	if len(e.ID) > hex.EncodedLen(sha1.Size) {
		sum = sha256.New()
	}
	info, err := root.Lstat(e.Path)
	if err != nil {
		return false
	}
	if info.Mode().IsRegular() {
		file, err := root.Open(e.Path)
		if err != nil {
			return false
		}
		defer file.Close()
		fmt.Fprintf(sum, "blob %d\x00", info.Size())
		_, _ = io.Copy(sum, file) // a part has another sum
	} else if target, err := root.Readlink(e.Path); err == nil && e.Kind == Symlink {
		fmt.Fprintf(sum, "blob %d\x00%s", len(target), filepath.ToSlash(target))
	}
	return hex.EncodeToString(sum.Sum(nil)) == e.ID
}

// Link returns the target of a tree's path, if that is a link.
func (s *Store) Link(ctx context.Context, tree, name string) (target string, isLink bool, _ error) {
	if name == "." {
		return "", false, nil
	}
	entry, err := s.Run(ctx, "--literal-pathspecs", "ls-tree", "--full-tree", tree, "--", name)
	if !strings.HasPrefix(entry, "120000 ") {
		return "", false, err
	}
	target, err = s.Run(ctx, "cat-file", "blob", strings.Fields(entry)[2])
	return target, true, err
}
