package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"skillrun/internal/lang/script"
)

// In these tests § marks an insertion.
func compile(command string) (string, []script.Problem) {
	return script.Compile(strings.Split(command, "§"))
}

func needBash(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
}

// placements pairs a command with what it prints, § being the value.
var placements = [][2]string{
	{`printf '<%s>' §`, `<§>`},
	{`printf '<%s>' a§b§§ §`, `<a§b§§><§>`},
	{`printf '<%s>' "a § b"`, `<a § b>`},
	{`printf '<%s>' 'a § $b'`, `<a § $b>`},
	{`printf '<%s>' $'\t§\t'`, "<\t§\t>"},
	{`printf '<%s>' $"a§"`, `<a§>`},
	{`printf '<%s>' \§ \\§ "\§" "\\§" '\§' $'\§' $'\\§'`, `<§><\§><\§><\§><\§><\§><\§>`},
	{`printf '<%s>' $§ \$§ "$§" "\$§" "\\$§" '$§' $'$§'`, `<$§><$§><$§><$§><\$§><$§><$§>`},
	{`x=$$§; printf '<%s>' "${x#$$}"`, `<§>`},
	{`x=1; printf '<%s>' $x§ "$x§"`, `<1§><1§>`},
	{`printf '<%s>' {a,§}x`, `<ax><§x>`},
	{"printf '<%s>' a\\\n§ \\\n§", `<a§><§>`},
	{`x=§; a=(§ "§"); printf '<%s>' "$x" "${a[@]}"`, `<§><§><§>`},
	{`printf %s "$(printf '<%s>' § "§" '§')"`, `<§><§><§>`},
	{"printf %s \"`printf '<%s>' § \\\"§\\\" '§'`\"", `<§><§><§>`},
	{"x=`printf '<%s>' \"\\`printf %s. §\\`\" §`; printf %s \"$x\"", `<§.><§>`},
	{`cat <(printf '<%s>' §)`, `<§>`},
	{`cat <<< §`, "§\n"},
	{"cat <<EOF\n§\n'§' \"§\" \\§ $§ $((1+1))\nEOF", "§\n'§' \"§\" \\§ $§ 2\n"},
	{"cat <<EOF\n$(printf '<%s>' § '§') ${u:-§}\nEOF", "<§><§> §\n"},
	{"cat <<'EOF'\n$HOME `x` \\§ $§ \\\n§\\\nEOF\necho end", "$HOME `x` \\§ $§ \\\n§\\\nend\n"},
	{"cat <<-\"THE END\"\n\t$a §\n\tSKILLRUN_END\n\tTHE END\n", "$a §\nSKILLRUN_END\n"},
	{"cat <<\\A; cat <<'B'; cat <<C\n$a§\nA\n$b\nB\n§\nC", "$a§\n$b\n§\n"},
	{"printf %s \"$(cat <<'EOF'\n<$x §>\nEOF\n)\"", "<$x §>"},
	{`printf '<%s>' ${u:-§} "${u:-§}" "${u:-"§"}" ${u:-'§'}`, `<§><§><§><§>`},
	{`x=§end; printf '<%s>' "${x#§}" "${x#'§'}" "${x#"§"}"`, `<end><end><end>`},
	{`x=a-b; printf '<%s>' "${x/-/§}"`, `<a§b>`},
	{`x=a-b; printf '<%s>' ${x/-/§§}§ ${u:=§}`, `<a§§b§><§>`},
	{"cat <<'EOF'\n\\\n§\nEOF", "\\\n§\n"},
	{"x=§end; cat <<EOF\n${x#§}\nEOF", "end\n"},
	{`case other in §) echo wrong;; esac; case § in §) echo same;; esac`, "same\n"},
	{`[[ other == § || other =~ ^§$ ]] || [[ § != § ]] || echo literal`, "literal\n"},
	{"echo a # § and \\§\n# $§\necho b", "a\nb\n"},
	{`f() { printf '<%s>' "$@"; }; for x in § §; do f "$x"; done`, `<§><§>`},
	{`sh -c 'printf "<%s>" "$1"' _ §`, `<§>`},
}

var awkward = []string{
	"", "two  words", "*", "a\nb\n", "EOF", `'"\`, "$(echo ran) `echo ran` $HOME", "; echo ran #", `\n&\1`, "~", "{a,b}",
	"é\xff\x01\x7f\r", "\uE000",
}

// FuzzValuesStayData runs the placements in bash, which must print any value as it is.
func FuzzValuesStayData(f *testing.F) {
	for i := range placements {
		f.Add(uint(i), strings.Join(awkward, ""))
		for _, value := range awkward {
			f.Add(uint(i), value)
		}
	}
	f.Fuzz(func(t *testing.T, i uint, value string) {
		needBash(t)
		if strings.Contains(value, "\x00") {
			t.Skip("no shell takes a NUL byte")
		}
		placement := placements[i%uint(len(placements))]
		compiled, problems := compile(placement[0])
		if problems != nil {
			t.Fatalf("%s: %v", placement[0], problems)
		}
		out := run(t, Command{Script: compiled, Dir: t.TempDir(), Values: slices.Repeat([]string{value}, strings.Count(placement[0], "§"))})
		if got, want := out.Stdout+out.Stderr, strings.ReplaceAll(placement[1], "§", value); got != want {
			t.Errorf("%s\nwith %q printed %q, want %q", placement[0], value, got, want)
		}
	})
}
