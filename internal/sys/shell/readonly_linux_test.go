package shell

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// readonly returns a read-only command in a new repository that holds one changed file.
func readonly(t *testing.T) Command {
	t.Helper()
	if landlockVersion() == 0 {
		t.Skip("needs Landlock")
	}
	scratch := t.TempDir()
	c := Command{Dir: t.TempDir(), Writable: []string{scratch}, Env: []string{
		"SCRATCH=" + scratch, "ELSEWHERE=" + t.TempDir(), "HOME=" + t.TempDir(), "XDG_CACHE_HOME=", "GIT_CONFIG_NOSYSTEM=1",
	}}
	c.Script = "git init -q && echo old > file && git add file && echo kept > file && mkdir folder"
	if out := run(t, c); out.Code != 0 {
		t.Fatalf("%+v", out)
	}
	c.Readonly = true
	return c
}

func TestReadonlyRefusesChanges(t *testing.T) {
	c := readonly(t)
	for _, c.Script = range []string{
		"echo x > new", "echo x >> file", "rm file", "mv file moved", "mkdir new", "rmdir folder", "ln -s file link", "git add file",
		`echo x > "$ELSEWHERE/new"`, `echo x > ~/.profile`, `ln -s "$PWD/file" "$TMPDIR/link"; echo x > "$TMPDIR/link"`,
	} {
		if out := run(t, c); out.Code == 0 {
			t.Errorf("%s succeeded", c.Script)
		}
	}
	if text, err := os.ReadFile(filepath.Join(c.Dir, "file")); string(text) != "kept\n" {
		t.Errorf("the file holds %q: %v", text, err)
	}
	// Neither this process nor its later commands are restricted.
	c.Readonly, c.Script = false, "echo x > new"
	for range 20 {
		if out, err := run(t, c), os.WriteFile(filepath.Join(c.Dir, "file"), nil, 0o600); out.Code != 0 || err != nil {
			t.Fatalf("got %+v and %v", out, err)
		}
	}
}

func TestReadonlyAllowsWork(t *testing.T) {
	c := readonly(t)
	for _, c.Script = range []string{
		"git status --short && git diff", "echo x > /dev/null && echo x > /dev/stdout", `cat <<< "$(seq 50000)" | sort -S 1K`,
		`f=$(mktemp) && d=$(mktemp -d) && echo x > "$f" && mv "$f" "$d"`, `echo x > "$SCRATCH/new"`, "mkdir ~/.cache/compiler",
	} {
		if out := run(t, c); out.Code != 0 || out.Stderr != "" {
			t.Errorf("%s: exit %d, %s", c.Script, out.Code, out.Stderr)
		}
	}
}

func TestOfflineOpensNoConnection(t *testing.T) {
	if landlockVersion() < 4 {
		t.Skip("needs Landlock's rules for TCP")
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	c := readonly(t)
	c.Script = "exec 3<> /dev/tcp/" + strings.Replace(server.Listener.Addr().String(), ":", "/", 1)
	for _, c.Offline = range []bool{true, false} {
		if out := run(t, c); (out.Code != 0) != c.Offline {
			t.Errorf("offline is %v, and it gave %+v", c.Offline, out)
		}
	}
}

func TestNoCacheOpensTheWorkspace(t *testing.T) {
	c := readonly(t)
	c.Env = append(c.Env, "XDG_CACHE_HOME="+filepath.Dir(c.Dir), "GOCACHE="+filepath.Join(c.Dir, "folder"))
	c.Script = "echo x > new || echo x > folder/new"
	if out := run(t, c); out.Code == 0 {
		t.Error("it wrote to the workspace")
	}
}
