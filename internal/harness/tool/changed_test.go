package tool

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/git/gittest"
)

func TestReadOldVersionsAndDiffs(t *testing.T) {
	r := gittest.New(t)
	for name, text := range map[string]string{
		"edited": "a\r\nb\r\n", "gone": "bye\n", "same": "s\n", "from": "1\n2\n3\n4\n", "denied": "p\nq\nr\ns\n", "vault": "key\n", "logo": "\x00",
	} {
		r.Write(name, text)
	}
	base := r.Commit("base")
	r.Remove("gone")
	r.Remove("from")
	r.Remove("denied")
	for name, text := range map[string]string{
		"edited": "a\r\nc\r\n", "new": "hi\n", "to": "1\n2\n3\n4\n5\n", "public": "p\nq\nr\n", "vault": "\x00GITCRYPT\x00", "logo": "\x00\x01",
		"old:edited": "planted\n", ".gitattributes": "vault filter=git-crypt\n",
	} {
		r.Write(name, text)
	}
	head := r.Commit("head")
	w := workspace(t, r.Dir)
	caller := trusted(w.Files(base + ".." + head))
	caller.Permit = func(_ context.Context, request permission.Request) error {
		if request.Subject == "denied" {
			return errors.New("no")
		}
		return nil
	}
	read := func(path string) string { return `Read {"file_path": "` + path + `"}` }
	expectAs(t, caller, [][2]string{
		{read("old:edited"), "     1\ta\n     2\tb"},
		{read("./old:edited"), "     1\tplanted"},
		{read("old:gone"), "     1\tbye"},
		{read("old:to"), "⋯     4\t4"},
		{read("old:from"), "⋯     4\t4"},
		{read("old:new"), "error: the change adds new, so it has no old version"},
		{read("old:same"), "error: the change leaves same as it was⋯"},
		{read("old:nothing"), "error: nothing does not exist⋯"},
		{read("old:../x"), "error: ../x leads outside⋯"},
		{read("diff:edited"), "@@ -1,2 +1,2 @@\n a\n-b\n+c"},
		{read("diff:gone"), "@@ -1 +0,0 @@\n-bye"},
		{read("diff:new"), "@@ -0,0 +1 @@\n+hi"},
		{read("diff:to"), "(Renamed from from to to.)\n@@⋯\n+5"},
		{read("diff:."), "error: . is a folder; name one file"},
		{read("diff:logo"), "error: logo cannot be read: it is binary⋯"},
		{`Read {"file_path": "diff:edited", "offset": 2, "limit": 2}`, " a\n-b\n(The diff has 4 lines. Read on with offset=4.)"},
		{read("old:denied"), "error: no"},
		{read("old:public"), "error: no"},
		{read("diff:public"), "error: no"},
		{read("old:vault"), "error: vault is withheld⋯"},
		{read("diff:vault"), "error: vault is withheld⋯"},
	})
	expect(t, w.Files(head), [][2]string{{read("old:edited"), "     1\tplanted"}})

	tool, _ := Lookup("Read")
	inputs, err := tool.Inputs(t.Context(), caller, json.RawMessage(`{"file_path": "diff:edited"}`))
	want, _ := json.Marshal(filepath.Join(r.Dir, "edited"))
	if err != nil || !strings.EqualFold(string(inputs[0]["file_path"]), string(want)) {
		t.Errorf("a hook is shown %s, %v", inputs, err)
	}
}
