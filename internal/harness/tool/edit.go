package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"skillrun/internal/text/plaintext"
)

func init() { define("Edit", editDescription, editArgs{}, edit) }

const editDescription = "Replace text in a file. old_string must match exactly, with its indentation and without the line " +
	"numbers that Read shows, and must occur once unless replace_all is set. The file keeps its line ends."

type editArgs struct {
	Path string `json:"file_path" jsonschema:"The file, relative to the project's root or absolute."`
	Old  string `json:"old_string" jsonschema:"The text to replace."`
	New  string `json:"new_string" jsonschema:"The text to put in its place."`
	All  bool   `json:"replace_all,omitempty" jsonschema:"Replace every occurrence."`
}

func edit(ctx context.Context, caller *Caller, args editArgs) (string, error) {
	before, after := withLF(args.Old), withLF(args.New)
	switch before {
	case "":
		return "", errors.New("old_string is empty; give the text to replace, or create the file with Write")
	case after:
		return "", errors.New("old_string and new_string are the same, so nothing would change")
	}
	// An edit needs the permission to read too, since its success tells what the file holds.
	v, err := caller.view(ctx, "Read")
	if err != nil {
		return "", err
	}
	if found, err := v.find(ctx, args.Path); err == nil {
		if err := v.allowed(found, false); err != nil {
			return "", err
		}
	}
	t, err := caller.target(ctx, "Edit", args.Path, preview("- ", args.Old)+preview("+ ", args.New))
	if err != nil {
		return "", err
	}
	var count, line int
	name := printable(t.shown)
	var was, edited string
	err = t.change(ctx, func(old string, exists bool) (string, error) {
		plain := withLF(old) // as Read shows it
		first, last := strings.Index(plain, before), strings.LastIndex(plain, before)
		count, line = strings.Count(plain, before), lineAt(plain, first)
		switch {
		case !exists:
			return "", fmt.Errorf("%s does not exist; find it with Glob, or create it with Write", name)
		case first < 0:
			return "", fmt.Errorf("old_string is not in %s; %s", name, whyMissing(plain, before))
		case first != last && !args.All:
			return "", fmt.Errorf("old_string occurs %d times in %s, from line %d to line %d; add the lines around the one "+
				"that you mean, or set replace_all", max(count, 2), name, line, lineAt(plain, last))
		case !utf8.ValidString(old) && mixesEncodings(before, after):
			return "", fmt.Errorf("%s is not UTF-8 and its encoding is unknown, so new_string can add only ASCII, "+
				`and no escape such as \xe7; leave that text out, and tell the person`, name)
		case int64(len(old))+int64(count)*int64(len(after)-len(before)) > maxEditSize:
			return "", unwritable(t.shown, errTooLarge)
		}
		was, edited = old, substitute(old, plain, before, after)
		return edited, nil
	})
	if err == nil && caller.Seen.check(t.real, was) == nil {
		caller.Seen.wrote(t.real, edited)
	}
	if count > 1 {
		return fmt.Sprintf("Edited %s in %d places, from line %d.", name, count, line), err
	}
	return fmt.Sprintf("Edited %s at line %d.", name, line), err
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:max(offset, 0)], "\n") }

// mixesEncodings reports whether an edit adds a character beyond ASCII, or the escape that Read shows for such a byte.
func mixesEncodings(before, after string) bool {
	isNew := func(text string) bool { return !strings.Contains(before, text) }
	return strings.ContainsFunc(after, func(c rune) bool { return c >= utf8.RuneSelf && isNew(string(c)) }) ||
		slices.ContainsFunc(plaintext.Escapes().FindAllString(after, -1), isNew)
}

func whyMissing(text, wanted string) string {
	if strings.Contains(escape(text), wanted) {
		return `its escapes, such as \xe7, stand for bytes that are not UTF-8 and cannot be edited, so replace only the text between them`
	}
	wanted = plaintext.Squeeze(wanted)
	if wanted != "" && strings.Contains(plaintext.Squeeze(text), wanted) {
		return "the file has that text with other spaces, tabs or line breaks, so Read it and copy them exactly"
	}
	return "Read the file again and copy the text exactly, without the line numbers"
}

// substitute replaces before by after wherever it occurs in plain, which is original with LF for each CRLF. All
// other bytes stay, and new lines end as the line does in which they are put.
func substitute(original, plain, before, after string) string {
	var b strings.Builder
	at, lineEnd, crlf := 0, -1, false
	// pass moves through the original by n bytes of plain.
	pass := func(n int) string {
		start := at
		for ; n > 0; n, at = n-1, at+1 {
			if strings.HasPrefix(original[at:], "\r\n") {
				at++
			}
		}
		return original[start:at]
	}
	for {
		kept, rest, found := strings.Cut(plain, before)
		b.WriteString(pass(len(kept)))
		if !found {
			return b.String()
		}
		if lineEnd < at {
			lineEnd = at + strings.IndexByte(original[at:], '\n')
			if lineEnd < at { // the last line has no end, and follows the one before it
				lineEnd, crlf = len(original), strings.HasSuffix(original[:strings.LastIndexByte(original, '\n')+1], "\r\n")
			} else {
				crlf = strings.HasSuffix(original[:lineEnd], "\r")
			}
		}
		pass(len(before))
		if crlf {
			b.WriteString(strings.ReplaceAll(after, "\n", "\r\n"))
		} else {
			b.WriteString(after)
		}
		plain = rest
	}
}
