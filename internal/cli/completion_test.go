package cli

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheCompletionOfAClusterNamesOnlyItsOwnProgram(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "")
	names := regexp.MustCompile(`skillrun([-_]temporal)?`)
	for _, shell := range shellNames() {
		var out strings.Builder
		code := Program{Cluster: noCluster{}}.Execute(t.Context(), []string{"completion", shell}, nil, &out, &out)
		if code != 0 || !strings.Contains(out.String(), "skillrun-temporal __complete") {
			t.Errorf("%s: exit %d, with:\n%s", shell, code, &out)
		}
		for _, name := range names.FindAllString(out.String(), -1) {
			if name == "skillrun" {
				t.Fatalf("the script for %s would replace a part of skillrun's:\n%s", shell, &out)
			}
		}
	}
}
