//go:build unix

package permission

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
	"skillrun/internal/sys/paths"
)

// judge checks lines that must pass, and others that must not. Each list has one in a line.
func judge(t *testing.T, policy Policy, request Request, pass, refused string) {
	t.Helper()
	request.Tool = "Bash"
	for want, lines := range map[bool]string{true: pass, false: refused} {
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			request.Subject = strings.TrimSpace(line)
			if got := permits(t, policy, request, Scope{}); got != want {
				t.Errorf("%s passes: want %v (%v)", request.Subject, want, NewGate(policy).Check(t.Context(), request, Scope{}))
			}
		}
	}
}

// lookedAt returns a repository whose first commit has secret and denied files, and whose second has none.
func lookedAt(t *testing.T) (*gittest.Repo, Policy) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	repo := gittest.New(t)
	for name := range strings.FieldsSeq("a.go .env private/k.txt src/b.go src/run.sh run.sh conf/x.pem conf/y.txt bare/HEAD") {
		repo.Write(name, name+"\n")
	}
	repo.Symlink("links/env", "../.env")
	repo.Symlink("links/out", t.TempDir())
	repo.Commit("first")
	repo.Write("a.go", "second\n")
	repo.Commit("second")
	repo.Write("src/b.go", "edited\n")
	return repo, Policy{Workspace: repo.Dir, Deny: rules(t, "Read(private/**)")}
}

func TestLookingAtFiles(t *testing.T) {
	_, policy := lookedAt(t)
	judge(t, policy, Request{Reach: &Reach{}}, `
		pwd; ls -la; ls -R src
		cat a.go src/*.go missing 2>/dev/null | head -5 | wc -l
		head -n 3 < a.go; sed -n 1,5p a.go; sort -u a.go | uniq -c
		grep -n .env a.go
		grep -rn x src
		grep -rn x --include=*.go --exclude-dir=links .
		find src -name '*.go' -type f
		test -f a.go && echo "$(cat a.go)" $?
		cd src && grep -r x . && cat ../a.go`, `
		cat .env
		cat .e""nv
		cat .e*
		cat conf/*
		cat conf/?.pem
		cat conf/{x.pem,y.txt}
		cat links/env
		cat links/*
		ls links/out/
		cat links/out/../x
		ls ..
		ls ~
		echo ../*
		cat .git/HEAD
		cat private/k.txt
		ls private
		find .
		head < .env
		head a.go -n .env
		grep -r x .
		grep -r x
		grep -R x links
		grep -r x conf --exclude=y --include=*.go
		grep .env -e x
		grep -f.env a.go
		grep -m src/* .env
		rg x conf
		diff conf src
		wc --files0-from=a.go
		f=.env; cat $f
		echo $TOKEN
		cat <<< "$TOKEN"
		cat $(echo .env)
		echo .env | xargs cat
		cat a.go > b
		sort -o b a.go
		uniq a.go b
		uniq src/*
		sed -i p a.go
		sed 'r .env' a.go
		find src -delete
		find -L src
		./cat a.go
		PATH=. cat a.go
		cd conf && cat x.pem
		cd missing; cat ../a.go
		false && cd src; cat ../a.go
		(cd src); cat ../a.go
		cd src | cat ../a.go
		cd src & cat ../a.go
		cd src < missing; cat ../a.go`)
	judge(t, policy, Request{}, "", "ls")
	judge(t, policy, Request{Reach: &Reach{Revision: true}}, "git log -1 | head\ngit diff HEAD~1 HEAD", "cat a.go\nls\ngit diff")

	policy.Allow = rules(t, "Bash(ln *) Read(.env)")
	judge(t, policy, Request{Reach: &Reach{}}, "cat .env\nln -s a b | tail -1", "ln -s conf/x.pem b; cat b")
	err := NewGate(policy).Check(t.Context(), Request{Tool: "Bash", Subject: "ln -s a b; ls src", Reach: &Reach{}}, Scope{})
	if err == nil || !strings.Contains(err.Error(), "run it on a line of its own") {
		t.Errorf("the refusal of ls beside ln gives no cure: %v", err)
	}
}

func TestLookingWithGit(t *testing.T) {
	repo, policy := lookedAt(t)
	request, blob := Request{Reach: &Reach{}}, repo.Git("rev-parse", "HEAD:.env")
	judge(t, policy, request, `
		git status --short; git branch --show-current; git rev-parse --abbrev-ref HEAD
		git --no-pager log --oneline -10 | head -3
		git log --graph -p -1; git log -p -- src; git log -S x -- a.go
		git diff; git diff --stat HEAD~1..HEAD; git diff no-such-branch
		git show; git show HEAD~1:a.go; git show -s HEAD~1
		git blame -L 1,1 a.go
		git -C src blame b.go; git -C `+repo.Dir+` log -3
		git grep x -- src; git ls-files src`, `
		git log -p
		git log -p --skip=1 -n 1
		git log -S absent
		git log --stat
		git ls-files
		git show HEAD~1
		git show HEAD:.env
		git show HEAD:private
		cd conf && git show HEAD:./x.pem
		git show `+blob+`
		git diff HEAD:a.go HEAD:.env
		git diff HEAD:src HEAD:conf
		git diff -wU HEAD~1
		git diff --no-index a.go conf/x.pem
		git diff ../x a.go
		git diff --output=x
		git diff --ext-diff
		git blame HEAD -- .env
		git blame --contents conf/x.pem a.go
		git grep x
		git grep x HEAD -- src
		git status -v
		git branch new
		git remote -v
		git -c core.fsmonitor=x status
		git -C bare log
		git -C .. log
		git -C links/out log
		git -C src/../links/out/.. log
		git -C .git log
		git -C src -C ../bare log
		git -C conf show HEAD:./x.pem
		git -C conf grep x
		git -C conf blame x.pem
		git -C src commit
		cd bare && git log`)

	repo.Git("mv", ".env", "plain")
	judge(t, policy, request, "git diff", "git diff --cached\ngit diff HEAD")
	inSource := policy
	inSource.Workspace = filepath.Join(repo.Dir, "src")
	judge(t, inSource, request, "git diff", "git show\ngit show HEAD:a.go")

	for key, lines := range map[string][2]string{
		"core.fsmonitor":  {"git log", "git status\ngit diff"},
		"filter.x.clean":  {"git log", "git status\ngit blame a.go"},
		"diff.x.textconv": {"git status", "git show\ngit show HEAD:a.go"},
		"diff.external":   {"git status", "git diff"},
		"gpg.program":     {"", "git log"},
	} {
		mark := filepath.Join(t.TempDir(), "ran")
		repo.Git("config", key, "touch "+mark)
		judge(t, policy, request, lines[0], lines[1])
		repo.Git("config", "--unset", key)
		if paths.Exists(mark) {
			t.Errorf("the gate ran %s", key)
		}
	}
	repo.Write(".git/hooks/post-index-change", "")
	judge(t, policy, request, "git log", "git status")
}

func TestLookingAtEncryptedFilesAndSubmodules(t *testing.T) {
	repo, policy := lookedAt(t)
	request := Request{Reach: &Reach{}}
	if err := os.WriteFile(filepath.Join(os.Getenv("HOME"), ".gitconfig"), []byte("[filter \"crypt\"]\n\tclean = cat\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	repo.Write(".gitattributes", "src/b.go filter=crypt\n")
	judge(t, policy, request, "git status\ngit diff a.go", "cat src/b.go\ngrep -r x src\ngit diff\ngit blame src/b.go")

	repo.Git("clone", "--quiet", ".", "inner")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+repo.Git("rev-parse", "HEAD")+",inner")
	judge(t, policy, request, "git status", "")
	repo.Git("-C", "inner", "config", "core.fsmonitor", "./watch")
	judge(t, policy, request, "git log", "git status")
}

func TestOnlyLooks(t *testing.T) {
	for line, want := range map[string]bool{
		"git log -3 | head": true, "cd a && cat *.go .env": true, "ls > a": false, "ls; make": false, "git branch a": false, "find . -delete": false, "ls $(make)": false,
	} {
		if OnlyLooks(line) != want {
			t.Errorf("%s only looks: want %v", line, want)
		}
	}
}

func TestRulesAfterCD(t *testing.T) {
	_, policy := lookedAt(t)
	policy.Allow = rules(t, "Bash(go test *) Bash(./run.sh) Bash(sh conf/*) Bash(rm *) Bash(cat *) Edit(src/**)")
	policy.Deny = rules(t, "Read(/src/b.go) Bash(rm src/run.sh)")
	judge(t, policy, Request{}, `
		cd src && go test ./... > out
		cd src; cd ..; ./run.sh
		cd src && ../run.sh
		cd conf && cat b.go`, `
		cd .. && go test
		cd links/out && go test
		cd .git && go test
		cd bare && go test
		cd src && ./run.sh
		cd src && sh conf/x
		cd conf && go test > src/out
		cd src && cat b.go
		cd src && rm run.sh`)
	judge(t, policy, Request{Folder: "src"}, "go test > out\n../run.sh\ncd .. && ./run.sh", "./run.sh\ngo test > ../out\ncat b.go\ncat ../.env\nrm run.sh")
}

func TestDenyingAFlagOfAnyProgram(t *testing.T) {
	judge(t, Policy{Yes: true, Deny: rules(t, "Bash(* --no-verify*)")}, Request{}, `
		ls *.go
		go test "$PACKAGE" $(go list)
		git log --no-merges`, `
		git commit --no-verify -m x
		git commit -m x --no-verif
		f=--no-verify; git commit $f
		git commit --no-$x
		sh -c 'git push --no-verify'`)
}

func TestOnlyTheUsersAllowRulesCount(t *testing.T) {
	for name, c := range map[string]struct {
		workspace, repository, configDir, link string
		want                                   bool
	}{
		"a project in the home":       {"home/code", "home/code", "", "", true},
		"a link into dotfiles":        {"code", "dotfiles", "", "dotfiles/s.json", true},
		"a link into the project":     {"code", "code", "", "code/s.json", false},
		"the home's own repository":   {"home/code", "home", "", "", false},
		"a home in the workspace":     {".", "", "", "", false},
		"a home in another checkout":  {"code", "home", "", "", false},
		"a folder of the user's":      {"code", "code", "mine", "", true},
		"a folder in the project":     {"code/sub", "code", "code/.claude", "", false},
		"a folder in another project": {"code", "other", "other/.claude", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			top := paths.Real(t.TempDir())
			must := func(err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			place := func(name string) string {
				must(os.MkdirAll(filepath.Join(top, filepath.Dir(name)), 0o700))
				return filepath.Join(top, name)
			}
			t.Setenv("HOME", place("home"))
			t.Setenv("CLAUDE_CONFIG_DIR", "")
			file := place("home/.claude/settings.json")
			if c.configDir != "" {
				t.Setenv("CLAUDE_CONFIG_DIR", place(c.configDir))
				file = place(c.configDir + "/settings.json")
			}
			if c.repository != "" {
				place(c.repository + "/.git/HEAD")
			}
			if c.link != "" {
				must(os.Symlink(place(c.link), file))
			}
			must(os.WriteFile(file, []byte(`{"permissions": {"allow": ["Bash(make:*)", "WebSearch", "Hooks", "mcp__*", "mcp__docs", "Edit(/a)"]}}`), 0o600))
			warned := false
			settings := ClaudeSettings{Workspace: filepath.Dir(place(c.workspace + "/x")), Home: place("home")}
			scope := Scope{UserGrants: settings.Grants(func(string) { warned = true })}
			if warned == c.want {
				t.Errorf("warned: %v", warned)
			}
			for request, want := range map[[2]string]bool{
				{"Bash", "make all"}: c.want, {"mcp__docs__find"}: c.want, {"mcp__docs__*"}: false, {"mcp__other__find"}: false, {Hooks}: false, {"Edit", "a"}: false,
			} {
				if permits(t, Policy{Workspace: settings.Workspace}, Request{Tool: request[0], Subject: request[1]}, scope) != want {
					t.Errorf("%v passes: want %v", request, want)
				}
			}
		})
	}
}
