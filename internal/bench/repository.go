package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"strings"
)

var words = strings.Fields(`account address batch buffer cache client config cursor event field handler index invoice item
	key limit message node offset order page parser payment queue reader record request result route schema server session
	state stream token user value worker writer zone`)

// An author writes files that look like source code, and the same ones each time.
type author struct{ *rand.Rand }

func newAuthor() author { return author{rand.New(rand.NewPCG(1, 2))} }

func (a author) word() string { return words[a.IntN(len(words))] }

func (a author) name() string {
	second := a.word()
	return a.word() + strings.ToUpper(second[:1]) + second[1:]
}

// source returns a file of a log-normal size: half are under 3 KiB, the mean is 6 KiB, and the largest pass 200 KiB.
func (a author) source() string {
	var text strings.Builder
	text.WriteString("package " + a.word() + "\n")
	for size := int(2800 * math.Exp(1.2*a.NormFloat64())); text.Len() < size; {
		fmt.Fprintf(&text, "\n// %s gives the %s its %s.\nfunc %[1]s(ctx context.Context, %[2]s *%[4]s) error {\n", a.name(), a.word(), a.word(), a.name())
		for range 1 + a.IntN(3) {
			fmt.Fprintf(&text, "\t%s, err := %s.%s(ctx, %d)\n\tif err != nil {\n\t\treturn err\n\t}\n", a.name(), a.word(), a.name(), a.IntN(1000))
		}
		text.WriteString("\treturn nil\n}\n")
	}
	return text.String()
}

// commit makes dir a repository that holds its files, packed as those of a clone are.
func commit(dir string) {
	for _, line := range []string{"init --quiet", "add --all", "commit --quiet --message Start", "repack -a -d --quiet --window=0"} {
		cmd := exec.Command("git", strings.Fields("-c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 -c maintenance.auto=false "+line)...)
		cmd.Dir, cmd.Env = dir, environment(dir)
		if output, err := cmd.CombinedOutput(); err != nil {
			check(fmt.Errorf("git %s: %w\n%s", line, err, output))
		}
	}
}
