package tool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const notRead, changedSince = "error: f was not replaced: it exists, and you have not read it⋯", "error: f was not replaced: it has changed since⋯"

func save(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWriteReplacesOnlyWhatTheAgentKnows(t *testing.T) {
	part := func(offset, limit int) string {
		return fmt.Sprintf(`Read {"file_path": "f", "offset": %d, "limit": %d}`, offset, limit)
	}
	const text, replaced = "a\nb\nc\n", "Replaced f."
	read := readCall("f")
	for name, c := range map[string]struct {
		content string
		calls   []string
		says    string
	}{
		"unread":             {text, nil, notRead},
		"read":               {text, []string{read}, replaced},
		"empty":              {"", []string{part(5, 1)}, replaced},
		"searched":           {text, []string{`Grep {"pattern": ".", "output_mode": "content"}`}, notRead},
		"a copy was read":    {text, []string{readCall("copy")}, notRead},
		"read past the end":  {text, []string{part(9, 1)}, notRead},
		"the start":          {text, []string{part(1, 2)}, "error: ⋯only a part⋯offset=3⋯"},
		"the end":            {text, []string{part(2, 9)}, "error: ⋯only a part⋯offset=1⋯"},
		"a gap":              {text, []string{part(1, 1), part(3, 1)}, "error: ⋯only a part⋯offset=2⋯"},
		"pages in any order": {text, []string{part(3, 1), part(1, 2)}, replaced},
		"all, then a part":   {text, []string{read, part(2, 1)}, replaced},
		"a cut line":         {strings.Repeat("a", maxLine+1), []string{read}, "error: ⋯more than Read can show⋯"},
		"a huge file":        {strings.Repeat("a\n", blockSize), []string{read}, "error: ⋯more than Read can show⋯"},
		"only edited":        {text, []string{editCall("f", "a", "x")}, notRead},
		"read and edited":    {text, []string{read, editCall("f", "a", "x"), editCall("f", "b", "y")}, replaced},
		"a part, edited":     {text, []string{part(1, 1), editCall("f", "a", "x")}, changedSince},
		"written":            {bom + "a\r\n", []string{read, writeCall("f", "x\n")}, replaced},
		"not UTF-8":          {"a\xe7\n", []string{read}, "error: ⋯not UTF-8⋯Edit"},
		"binary":             {"a\x00", []string{read}, "error: f is a binary file⋯"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, map[string]string{"f": c.content, "copy": c.content})
			caller := trusted(workspace(t, dir).Files(""))
			for _, line := range c.calls {
				callAs(t, caller, line)
			}
			expectAs(t, caller, [][2]string{{writeCall("f", "new"), c.says}})
			if got := contentOf(t, dir, "f"); strings.HasSuffix(got, "new") != (c.says == replaced) {
				t.Errorf("the file holds %.20q", got)
			}
		})
	}
}

func TestWriteKeepsWhatOthersSaved(t *testing.T) {
	dir := t.TempDir()
	files := workspace(t, dir).Files("")
	agent, resumed := trusted(files), trusted(files)
	expectAs(t, agent, [][2]string{{writeCall("f", "a b"), "Created f."}})
	expect(t, files, [][2]string{{writeCall("f", "x"), notRead}})
	resumed.Seen.Restore(agent.Seen.Take())

	save(t, dir, "f", "a c")
	expectAs(t, resumed, [][2]string{{writeCall("f", "x"), changedSince}})
	expectAs(t, agent, [][2]string{{writeCall("f", "x"), changedSince}, {editCall("f", "a", "d"), "Edited⋯"}, {writeCall("f", "x"), changedSince}})

	save(t, dir, "f", "a b") // only the content counts
	expectAs(t, resumed, [][2]string{{writeCall("f", "x"), "Replaced f."}})
	expectAs(t, agent, [][2]string{{readCall("f"), "⋯x"}, {writeCall("f", "y"), "Replaced f."}})
}

func TestASaveDuringAChangeIsKept(t *testing.T) {
	for name, files := range map[string]map[string]string{"changed": {"f": "old"}, "appeared": nil} {
		dir := folder(t, files)
		target, err := trusted(workspace(t, dir).Files("")).target(t.Context(), "Edit", "f", "")
		if err != nil {
			t.Fatal(err)
		}
		var once sync.Once
		err = target.change(t.Context(), func(old string, _ bool) (string, error) {
			once.Do(func() { save(t, dir, "f", "saved") })
			return old + ", edited", nil
		})
		if left, _ := os.ReadDir(dir); err != nil || len(left) != 1 || contentOf(t, dir, "f") != "saved, edited" {
			t.Errorf("%s: got %q in %v, and %v", name, contentOf(t, dir, "f"), left, err)
		}
	}
}

// Workspaces share nothing, as if each were in a process of its own.
func TestSeparateRunsLoseNoEdit(t *testing.T) {
	var lines strings.Builder
	for i := range 100 {
		fmt.Fprintf(&lines, "old %d.\n", i)
	}
	for _, linked := range []bool{false, true} {
		dir := folder(t, map[string]string{"f": lines.String()})
		names := []string{"f"}
		if linked && os.Link(filepath.Join(dir, "f"), filepath.Join(dir, "g")) == nil {
			names = append(names, "g")
		}
		var wg sync.WaitGroup
		for run := range 4 {
			files := workspace(t, dir).Files("")
			wg.Go(func() {
				for i := run; i < 100; i += 4 {
					expect(t, files, [][2]string{{editCall(names[run%len(names)], fmt.Sprintf("old %d.", i), fmt.Sprintf("new %d.", i)), "Edited⋯"}})
				}
			})
		}
		wg.Wait()
		if got := contentOf(t, dir, "f"); got != strings.ReplaceAll(lines.String(), "old", "new") {
			t.Errorf("with the names %v, %d edits were lost", names, strings.Count(got, "old"))
		}
	}
}

func TestLinksStayLinks(t *testing.T) {
	dir := folder(t, map[string]string{"f": "a long text"})
	if err := errors.Join(os.Link(filepath.Join(dir, "f"), filepath.Join(dir, "hard")), os.Symlink("f", filepath.Join(dir, "soft"))); err != nil {
		t.Skip(err)
	}
	expect(t, workspace(t, dir).Files(""), [][2]string{
		{editCall("soft", "long ", ""), "Edited⋯"},
		{readCall("hard"), "     1\ta text"},
		{readCall("soft"), "     1\ta text"},
		{writeCall("f", "b"), "Replaced f."},
		{readCall("hard"), "     1\tb"},
		{readCall("soft"), "     1\tb"},
	})
}

func TestEncodingsAreKept(t *testing.T) {
	const latin, mixes = "a\xe7\xe3o = 1\r\nb\n", "error: f is not UTF-8⋯only ASCII⋯"
	const little, big, damaged = "\xff\xfea\x00\r\x00\n\x00", "\xfe\xff\x00a", "\xff\xfea\x00\x00\xd8"
	for _, c := range []struct{ before, call, says, after string }{
		{latin, editCall("f", "1", "2"), "Edited⋯", "a\xe7\xe3o = 2\r\nb\n"},
		{latin, editCall("f", "1", "não"), mixes, latin},
		{latin, editCall("f", "1", `n\xe3o`), mixes, latin},
		{latin, editCall("f", `a\xe7\xe3o = 1`, `a\xe7\xe3o = 2`), "error: ⋯only the text between them", latin},
		{latin, `Grep {"pattern": "= 1", "output_mode": "content"}`, `f:1:a\xe7\xe3o = 1`, latin},
		{"é 1 \xff", editCall("f", "é 1", "é 2"), "Edited⋯", "é 2 \xff"},
		{"a", editCall("f", "a", `é \xe7`), "Edited⋯", `é \xe7`},
		{little, readCall("f"), "     1\ta", little},
		{little, `Grep {"pattern": "^a$"}`, "Found 1 file\nf", little},
		{little, editCall("f", "a", "é\nb"), "Edited⋯", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		{big, writeCall("f", "é"), "Replaced f.", "\xfe\xff\x00\xe9"},
		{damaged, readCall("f"), "error: f is a binary file⋯", damaged},
		{damaged, editCall("f", "a", "b"), "error: f is a binary file⋯", damaged},
	} {
		dir := folder(t, map[string]string{"f": c.before})
		expect(t, workspace(t, dir).Files(""), [][2]string{{readCall("f"), "⋯"}, {c.call, c.says}})
		if got := contentOf(t, dir, "f"); got != c.after {
			t.Errorf("%s left %q; want %q", c.call, got, c.after)
		}
	}
}

func TestANumberForTextKeepsItsSpelling(t *testing.T) {
	for _, n := range []string{"25000000", "9007199254740993", "12345678901234567890", "1.10", "0.0000001", "1e3", "-0", "1e999"} {
		expect(t, workspace(t, t.TempDir()).Files(""), [][2]string{
			{`Write {"file_path": "f", "content": ` + n + `}`, "Created f."},
			{readCall("f"), "     1\t" + n},
			{`Edit {"file_path": "f", "old_string": ` + n + `, "new_string": "x"}`, "Edited⋯"},
			{`Edit {"file_path": "f", "old_string": "x", "new_string": ` + n + `}`, "Edited⋯"},
			{`Grep {"pattern": ` + n + `, "output_mode": "content"}`, "f:1:" + n},
		})
	}
}

func TestACutSplitsNoCharacter(t *testing.T) {
	for shift := range 4 {
		pad := strings.Repeat("a", shift)
		var printed headAndTail
		fmt.Fprint(&printed, pad+strings.Repeat("😀", headSize+tailSize)+pad)
		if _, rest, found := strings.Cut(printed.String(), `\x`); found {
			t.Errorf("shifted by %d, the output has escapes: %.40s", shift, rest)
		}
	}
}
