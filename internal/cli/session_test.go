package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAdviceNamesTheProgramThatWasStarted(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SKILLRUN_HOME", home)
	skill := "---\ndescription: A test\n---\n## Sure\n```step\nask: Go on?\n```\n"
	if err := os.WriteFile(filepath.Join(home, "SKILL.md"), []byte(skill), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	code := Program{Name: clusterProgram}.Execute(t.Context(), []string{home, "-C", home}, strings.NewReader(""), &out, &out)
	if advice := regexp.MustCompile(`To go on: skillrun-temporal resume \S+ --answer`); code != 5 || !advice.MatchString(out.String()) {
		t.Errorf("exit %d, with:\n%s", code, &out)
	}
}
