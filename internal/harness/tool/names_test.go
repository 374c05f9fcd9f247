package tool

import "testing"

func TestRealNamesAreFound(t *testing.T) {
	const shot = "Shot at 9.41\u202fAM.txt"
	dir := folder(t, map[string]string{
		"app/[lang]/page.tsx": "x", "app/[[...slug]]/a.js": "x", "app/l/b.ts": "x", "{{name}}/c.py": "x", "My Docs/d.md": "x", shot: "x", "e.md": "x",
	})
	expect(t, workspace(t, dir).Files(""), [][2]string{
		{`Glob {"pattern": "app/[lang]/**"}`, "app/[lang]/page.tsx\napp/l/b.ts"},
		{`Glob {"pattern": "app/\\[lang\\]/*"}`, "app/[lang]/page.tsx"},
		{`Glob {"pattern": "**/[[...slug]]/*.[jt]s"}`, "app/[[...slug]]/a.js"},
		{`Glob {"pattern": "{{name}}/*"}`, "{{name}}/c.py"},
		{`Glob {"pattern": "* AM.txt"}`, shot},
		{`Grep {"pattern": "x", "glob": "app/[lang]/*.tsx"}`, "Found 1 file\napp/[lang]/page.tsx"},
		{`Grep {"pattern": "x", "glob": "My Docs/*.md"}`, "Found 1 file\nMy Docs/d.md"},
		{`Grep {"pattern": "x", "glob": "*.md,!My Docs/**"}`, "Found 1 file\ne.md"},
		{`Grep {"pattern": "x", "glob": "e.md *.py"}`, "Found 2 files\ne.md\n{{name}}/c.py"},
		{`Read {"file_path": "Shot at 9.41 AM.txt"}`, "     1\tx"},
		{`Read {"file_path": "My\u00a0Docs/d.md"}`, "     1\tx"},
		{editCall("Shot at 9.41 AM.txt", "x", "y"), "Edited " + shot + "⋯"},
	})
	expectAs(t, gated(t, workspace(t, dir).Files(""), "", "Read(*\u202fAM.txt)"), [][2]string{
		{`Read {"file_path": "Shot at 9.41 AM.txt"}`, "error: ⋯denies it⋯"},
	})
}
