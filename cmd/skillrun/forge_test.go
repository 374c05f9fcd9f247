package main

// The script command `forge` serves a repository as a forge does:
//
//	forge github|gitlab   start a private one and name it, with a token that may post; $BARE is its
//	                      repository, $READ_TOKEN may not post, and $CLONE_URL clones over HTTP
//	forge push N REV      make REV of the current repository the head of request N, and its main the forge's
//	forge fill N          push the requests 1 to N, of which each adds a file to main: f1.txt, and so on
//	forge lose SUFFIX     carry out the next POST whose path ends so, and drop its answer
//	forge reply ID USER TEXT, forge resolve ID USER
//	                      answer or resolve a thread; only a maintainer has write access; \n breaks a line
//	forge forbid WHAT     refuse to resolve, to edit, or to look up members
//	forge has COND…       each COND holds of `comments`, oldest first, which have an ID, Request, Author and
//	                      Body, and in a thread a Commit, Path, First, Last, ReplyTo and ResolvedBy

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"skillrun/internal/review/forge/forgetest"
)

var scriptForges sync.Map // by *script

func (s *script) forge(args []string) {
	if start := map[string]func(testing.TB) *forgetest.Forge{"github": forgetest.GitHub, "gitlab": forgetest.GitLab}[args[0]]; start != nil {
		s.startForge(start)
		return
	}
	stored, _ := scriptForges.Load(s)
	switch f, started := stored.(*forgetest.Forge); {
	case !started:
		s.Fatalf("start a forge first")
	case args[0] == "push" && len(args) == 3:
		f.Push(s.number(args[1]), s.MkAbs("."), args[2])
	case args[0] == "fill" && len(args) == 2:
		s.fillForge(f, s.number(args[1]))
	case args[0] == "lose" && len(args) == 2:
		f.Intercept(http.MethodPost, args[1], f.LoseAnswer)
	case args[0] == "reply" && len(args) == 4:
		f.Reply(s.number(args[1]), args[2], strings.ReplaceAll(args[3], `\n`, "\n"))
	case args[0] == "resolve" && len(args) == 3:
		f.Resolve(s.number(args[1]), args[2])
	case args[0] == "forbid" && len(args) == 2:
		f.Forbid(args[1])
	case args[0] == "has":
		s.Logf("%+v", f.Comments())
		s.require(args[1:], map[string]any{"comments": f.Comments()})
	default:
		s.Fatalf("there is no such forge command; see forge_test.go")
	}
}

func (s *script) startForge(start func(testing.TB) *forgetest.Forge) {
	f := start(s.t)
	f.MakePrivate()
	if last, replaced := scriptForges.Swap(s, f); replaced {
		for name := range last.(*forgetest.Forge).Env() {
			s.Setenv(name, "")
		}
	}
	for name, value := range f.Env() {
		s.Setenv(name, value)
	}
	s.Setenv("BARE", f.Bare)
	s.Setenv("READ_TOKEN", forgetest.ReadToken)
	s.Setenv("CLONE_URL", strings.Replace(f.URL, "://", "://ci:"+forgetest.JobToken+"@", 1)+"/"+f.Path+".git")
}

func (s *script) fillForge(f *forgetest.Forge, count int) {
	for n := 1; n <= count; n++ {
		name := fmt.Sprintf("f%d.txt", n)
		s.Check(s.Exec("git", "switch", "--quiet", "--detach", "main"))
		s.Check(os.WriteFile(s.MkAbs(name), []byte("new\n"), 0o666))
		s.Check(s.Exec("git", "add", name))
		s.Check(s.Exec("git", "commit", "--quiet", "--message", "Add "+name))
		f.Push(n, s.MkAbs("."), "HEAD")
	}
}
