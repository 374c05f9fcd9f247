package addsteps_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"skillrun/internal/actions/addsteps"
	"skillrun/internal/lang/definition"
)

const (
	front = "---\ndescription: 总结 notes\nallowed-tools: Read\n---\n"
	prose = front + "Read each note in the folder.\n\n然后写一份简短的总结。\n"
	steps = front + "Read each note in the folder.\n\n## Sum up\n```yaml step\n```\n然后写一份简短的总结。\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// workspace has one skill, notes.md, saved as given.
func workspace(t *testing.T, content string, mode os.FileMode) (editor addsteps.Editor, path string) {
	dir := t.TempDir()
	path = filepath.Join(dir, "notes.md")
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	return addsteps.Editor{Places: definition.Places{Workspace: dir, Skills: fstest.MapFS{"ours/SKILL.md": {Data: []byte(prose)}}}}, path
}

func TestCheckHoldsADraftToTheOriginal(t *testing.T) {
	editor, path := workspace(t, prose, 0o644)
	original := must(editor.Read("notes.md"))
	for name, c := range map[string]struct{ text, problem string }{
		"a good one":            {steps, ""},
		"as Windows saves it":   {"\ufeff" + strings.ReplaceAll(steps, "\n", "\r\n"), ""},
		"an added input":        {strings.Replace(steps, "---\nRead", "inputs:\n  most: 3\n---\nRead", 1), ""},
		"no steps":              {prose, "has no steps"},
		"nothing":               {"", "has no steps"},
		"an unknown key":        {strings.Replace(steps, "step\n", "step\ncolour: red\n", 1), "notes.md:9:1: error:"},
		"no frontmatter":        {strings.TrimPrefix(steps, front), "drops or changes `description`"},
		"a wider grant":         {strings.Replace(steps, "tools: Read", "tools: Read, Bash", 1), "drops or changes `allowed-tools`"},
		"prose left out":        {strings.Replace(steps, "Read each note in the folder.", "", 1), "\n  Read each note in the folder."},
		"Chinese prose cut off": {strings.Replace(steps, "然后写一份简短的总结", "总结", 1), "keeps only 50%"},
	} {
		problems := strings.Join(must(editor.Check(addsteps.Draft{Original: original, Text: c.text})).Problems, "\n")
		if !strings.Contains(problems, c.problem) || c.problem == "" && problems != "" {
			t.Errorf("%s: got the problems %q, want %q", name, problems, c.problem)
		}
		if c.problem == "" {
			continue
		}
		if _, err := editor.Write(addsteps.Draft{Original: original, Text: c.text}); err == nil || string(must(os.ReadFile(path))) != prose {
			t.Fatalf("%s: it was written", name)
		}
	}
}

func TestWriteSavesAsTheAuthorDid(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"plain": func(text string) string { return text },
		"CRLF":  crlf,
		"BOM":   func(text string) string { return "\ufeff" + text },
		"UTF-16": func(text string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text)))
		},
	} {
		editor, path := workspace(t, save(prose), 0o740)
		mode := must(os.Stat(path)).Mode()
		d := addsteps.Draft{Original: must(editor.Read("notes.md")), Text: steps}
		if diff := must(editor.Check(d)).Diff; strings.Count(diff, "\n+") != 4 || strings.Contains(diff, "\n-") {
			t.Errorf("%s: the diff should add three lines:\n%s", name, diff)
		}
		must(editor.Write(d))
		must(editor.Write(d)) // as after a crash
		if got := string(must(os.ReadFile(path))); got != save(steps) || must(os.Stat(path)).Mode() != mode {
			t.Errorf("%s: got %q with mode %v", name, got, must(os.Stat(path)).Mode())
		}
		if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 {
			t.Errorf("%s: the folder holds %v", name, files)
		}
	}
}

func TestWriteKeepsALink(t *testing.T) {
	editor, path := workspace(t, prose, 0o644)
	link := filepath.Join(filepath.Dir(path), "link.md")
	if err := os.Symlink("notes.md", link); err != nil {
		t.Skip(err)
	}
	must(editor.Write(addsteps.Draft{Original: must(editor.Read("link.md")), Text: steps}))
	if must(os.Readlink(link)) != "notes.md" || string(must(os.ReadFile(path))) != steps {
		t.Error("the link's target should have the steps")
	}
}

func TestOutsideTheProjectOnlySkillsAreRead(t *testing.T) {
	editor, _ := workspace(t, prose, 0o644)
	editor.Places.Home = t.TempDir()
	for name, want := range map[string]bool{"diary.md": false, "elsewhere/SKILL.md": true, ".claude/commands/mine.md": true} {
		path := filepath.Join(editor.Places.Home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(prose), 0o644)); err != nil {
			t.Fatal(err)
		}
		_, readErr := editor.Read(path)
		_, checkErr := editor.Check(addsteps.Draft{Original: addsteps.Original{Path: path}, Text: steps})
		if (readErr == nil) != want || (checkErr == nil) != want {
			t.Errorf("%s: got %v and %v", name, readErr, checkErr)
		}
	}
}

func TestWhatCannotBeWrittenIsRefusedAtOnce(t *testing.T) {
	for want, c := range map[string]struct {
		name, content string
		mode          os.FileMode
	}{
		"is bundled":  {"ours", prose, 0o644},
		"read-only":   {"notes.md", prose, 0o444},
		"not UTF-8":   {"notes.md", "caf\xe9", 0o644},
		"has no text": {"notes.md", front, 0o644},
	} {
		editor, _ := workspace(t, c.content, c.mode)
		if _, err := editor.Read(c.name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
