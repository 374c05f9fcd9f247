package permission

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// FuzzParse holds that each rule is printed as text that parses back to it.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"Bash(git diff:*), Edit(src/**)", "Bash(* x) mcp__a WebFetch(domain:*.b) Read(~/[a-z])", "* Task(a, b) Skill(a:*) GitDiff",
		"Bash (ls) (x)", "Bash(a)(b)", "Bash(", "\xff", "Bash(:*)", "Bash(a:*:*)",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, _ := Parse(text)
		if again, err := Parse(formatRules(parsed)); err != nil || !slices.Equal(again, parsed) {
			t.Fatalf("%q came back as %q, %v", parsed, again, err)
		}
	})
}

// FuzzGate holds that each suggestion works, and that a denial wins: what passes only by some rules is
// refused when they are denied too, whatever else is granted.
func FuzzGate(f *testing.F) {
	for _, line := range append(refusedDiffs, "", "\xff", "git diff", "src/a", "a=(1) b", "xargs -I", "env -", "sh -c", "find -exec") {
		if len(line) < maxLineLength {
			f.Add("Bash(git diff *), Edit(src/**)", line)
		}
	}
	f.Add("Bash(* x) WebFetch(domain:*.b) Read(~/[a-z])", "cat x")
	f.Add("Bash(A=*) Bash(xargs *) Bash(sed *)", "A=1; xargs -0 sed -e p")
	f.Add("Bash(./bin/*) Bash(git * main)", "nice ./bin/a | git --no-pager log main")
	f.Add("Read", "/")
	f.Add("Bash(./* -o)", ": ; ./a b -o")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text, subject string) { checkGate(t, dir, text, subject) })
}

// TestAnyLine makes rules and lines of the same few words, so that they often meet.
func TestAnyLine(t *testing.T) {
	words := strings.Fields(`git diff rm a a/b ./a find sed env xargs nice sudo sh cd true -c -r -o --force -exec -- + ` +
		`A=1 a=1 * * * a* ./* "a" 'a' \a $A "$A" ~ > >& < | ; && $( ) {a,b}`)
	phrase := func(r *rapid.T, most int) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, most).Draw(r, "words"), " ")
	}
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		pattern := phrase(r, 4)
		checkGate(t, dir, "Bash("+pattern+")", phrase(r, 1)+" "+strings.ReplaceAll(pattern, "*", phrase(r, 3)))
	})
}

func checkGate(t *testing.T, dir, text, subject string) {
	parsed, _ := Parse(text)
	for _, tool := range []string{"Bash", "Write", "WebFetch"} {
		if tool == "Write" && !filepath.IsLocal(subject) && !filepath.IsAbs(subject) {
			continue // a path that leaves the workspace reaches the gate as an absolute one
		}
		request := Request{Tool: tool, Subject: subject}
		granted := permits(t, Policy{Allow: parsed, Workspace: dir}, request, Scope{})
		if !granted || permits(t, Policy{Allow: rules(t, "Bash(true)"), Workspace: dir}, request, Scope{}) {
			continue
		}
		if permits(t, Policy{Allow: parsed, Deny: parsed, Yes: true, Workspace: dir}, request, Scope{}) {
			t.Errorf("%q passes, although %q is denied", request, parsed)
		}
	}
}

// TestLongLines would not end if checking took much more than linear time.
func TestLongLines(t *testing.T) {
	allow, deny := rules(t, "Bash(find *) Bash(nice *) Bash(ls *) Edit"), rules(t, "Bash(rm *) Read(.env) Edit(go.mod)")
	for _, line := range []string{
		strings.Repeat("find -exec ", 3000), strings.Repeat("nice ", 3000), "ls > " + strings.Repeat("a/", 100_000),
		strings.Repeat("$(ls ", 3000) + strings.Repeat(")", 3000),
	} {
		request := Request{Tool: "Bash", Subject: line + "; make"}
		if NewGate(Policy{Allow: allow, Deny: deny, Workspace: t.TempDir()}).Check(t.Context(), request, Scope{}) == nil {
			t.Errorf("%.40q passes", line)
		}
	}
}
