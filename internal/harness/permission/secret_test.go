package permission

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/sys/paths"
)

func TestWhichFilesUsuallyHoldSecrets(t *testing.T) {
	const secret = `.env .ENV a/.env.local .env.production .env.production.local .env-prod .env.bak .env~ prod.env prod.env.old .envrc
		.envrc.local .dev.vars id_rsa .ssh/id_ed25519_work ID_ECDSA ssh_host_rsa_key tls/server.PEM example.com.key a.p12 a.pfx a.jks .netrc
		.npmrc .pypirc .git-credentials .aws/credentials credentials.json .credentials.json application_default_credentials.json
		service-account.json serviceAccountKey.json client_secret_1.json .pgpass .kube/config .docker/config.json terraform.tfstate
		terraform.tfstate.backup .git/config config/secrets.yml .ssh/work deploy_key`
	const ordinary = `.env.example .env.sample .env.template .env.dist .env.local.example .env-example example.env .envrc.sample
		.env.ts .env.d.ts .env.py env.ts env config.env.js .environment .env/bin/activate .env/pyvenv.cfg id_rsa.pub id_rsa.go id_generator
		secrets.go credentials.py credentials/store.go credentials/README bin/credentials credentials.example.json credentials.json.example
		service_account.go key.go monkey pem.go config config.json .docker/Dockerfile chart/templates/secret.yaml secrets.md .local
		.ssh/config .ssh/known_hosts .ssh/work.pub`
	gate := NewGate(Policy{Workspace: t.TempDir(), Yes: true})
	for names, want := range map[string]bool{secret: true, ordinary: false} {
		for name := range strings.FieldsSeq(names) {
			if why := gate.whyWithheld(t.Context(), filepath.Join(gate.places.workspace, name), Scope{}); (why != "") != want {
				t.Errorf("%s: got %q, want it withheld: %v", name, why, want)
			}
		}
	}
}

// withFiles makes a workspace in a folder named private, with empty files.
func withFiles(t *testing.T, names string) string {
	dir := filepath.Join(paths.Real(t.TempDir()), "private", "ws")
	for name := range strings.FieldsSeq(names) {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func requestOf(text string) Request {
	tool, subject, _ := strings.Cut(text, " ")
	return Request{Tool: tool, Subject: subject}
}

func TestASecretNeedsAGrantThatNamesIt(t *testing.T) {
	dir := withFiles(t, ".env .env.example a/.env a/b.pem a/credentials.json v/.env/bin/activate")
	for _, c := range []struct {
		allow, request string
		want           bool
	}{
		{"", "Read .env", false},
		{"", "Grep .env", false},
		{"", "Read ../.env", false},
		{"", "Read !a,b.pem", false},
		{"", "Write .env", true},
		{"Read Read(**) Read(*.*) Read(.*) Read(./) Edit(.env)", "Read .env", false},
		{"Read(a) Read(a/**) Read(a/*) Read(*.json)", "Read a/credentials.json", false},
		{"Read(.env)", "Grep a/.env", true},
		{"Read(.env)", "Read .env.local", false},
		{"Read(.env)", "Read .env/b.pem", false},
		{"Read(./.env)", "Read a/.env", false},
		{"Read(.env*)", "Read .env.local", true},
		{"Read(a/*.{pem,key})", "Read a/b.pem", true},
		{"", "Bash cat .env", false},
		{"", "Bash cat .env*", false},
		{"", "Bash cd a && head -1 b.pem", false},
		{"", "Bash sh -c 'grep KEY .env a/b.pem'", false},
		{"", "Bash grep -f .env a", false},
		{"", "Bash cat $d/.env", false},
		{"", "Bash wc < .env", false},
		{"", "Bash cp .env notes", false},
		{"", "Bash git show HEAD:.env", false},
		{"", "Bash git diff -- a/b.pem", false},
		{"", "Bash git check-ignore .env", true},
		{"Bash(cat *)", "Bash cat .env", false},
		{"Bash(cat .env)", "Bash cat .env", true},
		{"Read(.env)", "Bash cat .env", true},
		{"", "Bash cp .env.example .env", true},
		{"", "Bash grep -n .env .gitignore", true},
		{"", "Bash cd a && grep -rn process.env src", true},
		{"", "Bash jq .api.key a.json", true},
		{"", "Bash source v/.env/bin/activate", true},
		{"", "Bash ls -l .env; cat *.go $file", true},
		{"", "Bash echo a\\\nb", true},
		{"", "Bash grep -A 2 .env a.go; grep -rne .env a.go; grep a.go --exclude .env; rg -g '*.go' .env; ls -a | grep .env", true},
		{"", "Bash grep -A2 KEY .env", false},
		{"", "Bash grep -e KEY .env", false},
		{"", "Bash grep --regexp=KEY .env", false},
		{"", "Bash grep --file=.env a", false},
		{"", "Bash rg -trust KEY .env", false},
		{"", "Bash awk -F = '{print $2}' .env", false},
		{"", "Bash yq a/credentials.json", false},
		{"", "Bash cat a/*", false},
		{"", "Bash tail */*.json", false},
		{"", "Bash cat .e?v", false},
		{"", "Bash cat {x,.env}", false},
		{"", "Bash cd a; cat *", false},
		{"", "Bash cat * v/* a/*.go", true},
		{"Read(b.pem) Read(credentials.json)", "Bash cat a/*", true},
	} {
		policy := Policy{Workspace: dir, Yes: true}
		bySkill := permits(t, policy, requestOf(c.request), Scope{Grants: rules(t, c.allow)})
		policy.Allow = rules(t, c.allow)
		if byPerson := permits(t, policy, requestOf(c.request), Scope{}); byPerson != c.want || bySkill != c.want {
			t.Errorf("%+v: got %v from the policy, and %v from the scope", c, byPerson, bySkill)
		}
	}
}

func TestADenialHoldsAtAnyDepth(t *testing.T) {
	dir := withFiles(t, "real/a")
	link := filepath.Join(filepath.Dir(dir), "link")
	if err := os.Symlink(filepath.Join(dir, "real"), link); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		pattern, file string
		want          bool
	}{
		{"private/**", "vendor/Private/k.txt", true},
		{"./private/", "vendor/private/k.txt", true},
		{"a/b/*.txt", "x/a/b/k.txt", true},
		{"private/**", "../beside/private/k.txt", true},
		{"private/**", "k.txt", false},
		{"private", "k.txt", false},
		{"private/**", "privates/k.txt", false},
		{"/private/**", "vendor/private/k.txt", false},
		{"../beside/**", "../beside/k.txt", true},
		{"../beside/**", "beside/k.txt", false},
		{"**/*.PEM", "a/b.pem/c", true},
		{"a/x/../k.txt", "a/k.txt", true},
		{"{a/b,c}/k.*", "c/k.txt", true},
		{"**", "../beside/k.txt", true},
		{"/" + filepath.ToSlash(link) + "/**", "real/a", true},
	} {
		gate := NewGate(Policy{Workspace: dir, Deny: rules(t, "Read("+c.pattern+")")})
		if why := gate.whyWithheld(t.Context(), filepath.Join(dir, c.file), Scope{}); (why != "") != c.want {
			t.Errorf("%+v: got %q", c, why)
		}
	}
}

func TestADenialHoldsForGlobsAndAfterCd(t *testing.T) {
	policy := Policy{Workspace: withFiles(t, "README a/private/k.txt a/open/k.txt"), Yes: true, Deny: rules(t, "Read(private/**) Edit(private/**)")}
	for line, want := range map[string]bool{
		"cat a/*/k.txt": false, "cd a/private && cat k.txt": false, "cd a; cd private; head *": false, "cd a/private; echo > k.txt": false,
		"cat a/o*/k.txt": true, "cd a/open && cat k.txt": true, "(cd a/private && ls); cat README": true,
	} {
		if permits(t, policy, Request{Tool: "Bash", Subject: line}, Scope{}) != want {
			t.Errorf("%s passes: want %v", line, want)
		}
	}
}

func TestAnAskRuleYieldsOnlyToTheSameOrANarrowerGrantOfThePerson(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		ask, allow, request string
		want                bool
	}{
		{"Bash(git push *)", "", "Bash git status", true},
		{"Bash(git push *)", "", "Bash git push", false},
		{"Bash(git push *)", "Bash Bash(git *)", "Bash git push", false},
		{"Bash(git push *)", "Bash(git push:*)", "Bash git add . && git push", true},
		{"Bash(git push *)", "Bash(git push origin a)", "Bash git push origin a", true},
		{"Bash(git push *)", "Bash(git push origin a)", "Bash git push origin b", false},
		{"Read(docs/**)", "Read Read(**)", "Read docs/a", false},
		{"Read(docs/**)", "", "Bash cat docs/a", false},
		{"Read(docs/**)", "Read(docs/a)", "Read docs/a", true},
		{"Read(.env)", "", "Read .env", false},
		{"Edit", "", "Write a", false},
		{"Edit", "Edit(a)", "Write a", true},
		{"WebFetch", "WebFetch(domain:go.dev)", "WebFetch https://go.dev", true},
		{"mcp__db__drop", "mcp__db", "mcp__db__drop", false},
		{"mcp__db", "mcp__db__drop", "mcp__db__drop", true},
	} {
		scope := Scope{Guards: []Guard{{Rule: rules(t, c.ask)[0], Ask: true, Root: dir}}, Grants: rules(t, "Bash "+c.ask)}
		if got := permits(t, Policy{Workspace: dir, Yes: true, Allow: rules(t, c.allow)}, requestOf(c.request), scope); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestNobodyIsAskedAboutAListedFile(t *testing.T) {
	var asked []string
	gate := NewGate(Policy{Workspace: t.TempDir(), Ask: func(_ context.Context, q Question) (Answer, error) {
		asked = append(asked, q.Why+": "+formatRules(q.Rules))
		return Always, nil
	}})
	listed := Request{Tool: "Grep", Subject: ".env", Listed: true}
	if gate.Check(t.Context(), listed, Scope{}) == nil || asked != nil {
		t.Errorf("it passed, or asked %q", asked)
	}
	err := errors.Join(gate.Check(t.Context(), requestOf("Read .env"), Scope{}), gate.Check(t.Context(), listed, Scope{}))
	if err != nil || len(asked) != 1 || asked[0] != "such a file usually holds secrets: Read(.env)" {
		t.Errorf("got %v after asking %q", err, asked)
	}
}

func TestARuleThatCanMatchNothingHasACure(t *testing.T) {
	for text, cure := range map[string]string{
		`Read(".env")`:            "write Read(.env)",
		`Read('.env')`:            "write Read(.env)",
		`Read(“.env”)`:            "write Read(.env)",
		`Read(file_path=".env")`:  "write Read(.env)",
		`Edit(path: src/**)`:      "write Edit(src/**)",
		`Read(secrets\**)`:        "write Read(secrets/**)",
		`Read(C:\keys\a)`:         "write Read(//C:/keys/a)",
		`Read(^.*\.pem$)`:         "write Read(*.pem)",
		`Read(.env:*)`:            "write Read(.env*)",
		`Read($HOME/.ssh/**)`:     "Read(~/path)",
		`Read(.env, *.pem)`:       "one rule for each",
		`Read(!.env.example)`:     "no exception",
		`Bash("rm *")`:            "write Bash(rm *)",
		`Bash('git push')`:        "write Bash(git push)",
		`Bash(command:rm *)`:      "write Bash(rm *)",
		`Bash(rm:*, mv:*)`:        "one rule for each",
		`Agent("explore")`:        "write Agent(explore)",
		`Bash("/my tools/a" *)`:   "",
		`Bash("$ROOT/a b")`:       "",
		`Bash(echo "a b")`:        "",
		`Bash(command:*)`:         "",
		`Read(*.{a,b})`:           "",
		`Read(app/\[id\]/$x.tsx)`: "",
	} {
		_, err := Parse(text)
		if (err == nil) != (cure == "") || err != nil && (!strings.Contains(err.Error(), cure) || !errors.As(err, new(unmatchableError))) {
			t.Errorf("%s: got %v, want %q", text, err, cure)
		}
	}
}
