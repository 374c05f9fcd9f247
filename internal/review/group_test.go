package review

import (
	"flag"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// The property tests draw the same cases on every run, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

// fileAdding returns a new file whose diff has about the given number of KiB.
func fileAdding(path string, kib int) File {
	line := "+" + strings.Repeat("x", 1000) + "\n"
	return File{Path: path, Status: "added", Added: kib, Diff: fmt.Sprintf("@@ -0,0 +1,%d @@\n", kib) + strings.Repeat(line, kib)}
}

// filesFrom reads a list of paths, in which "api/*3" is three files in api.
func filesFrom(list string) (files []File) {
	for word := range strings.FieldsSeq(list) {
		dir, count, many := strings.Cut(word, "*")
		if !many {
			files = append(files, fileAdding(word, 1))
		}
		n, _ := strconv.Atoi(count)
		for i := range n {
			files = append(files, fileAdding(fmt.Sprintf("%sf%02d.go", dir, i), 1))
		}
	}
	return files
}

// outlineGroups writes each group as its directories and their counts of files.
func outlineGroups(groups [][]File) string {
	var outline []string
	for _, group := range groups {
		var dirs []string
		count := map[string]int{}
		for _, f := range group {
			dir, _ := path.Split(f.Path)
			if count[dir]++; count[dir] == 1 {
				dirs = append(dirs, dir)
			}
		}
		for i, dir := range dirs {
			dirs[i] = fmt.Sprintf("%s*%d", dir, count[dir])
		}
		outline = append(outline, strings.Join(dirs, " "))
	}
	return strings.Join(outline, " | ")
}

func mustGroup(t rapid.TB, files []File, size int) [][]File {
	t.Helper()
	groups, err := GroupFiles(files, size)
	if err != nil {
		t.Fatal(err)
	}
	return groups
}

func TestGroupFiles(t *testing.T) {
	for _, tt := range []struct {
		name, files string
		size        int
		want        string
	}{
		{"no files", "", 10, ""},
		{"all fit", "*2 api/*7 util/*6", 15, "api/*7 *2 util/*6"},
		{"three directories", "api/*10 db/*10 web/*10", 10, "api/*10 | db/*10 | web/*10"},
		{"a directory stays whole", "api/*6 db/*6 web/*6", 10, "api/*6 | db/*6 | web/*6"},
		{"small neighbours", "a/*2 b/*10 c/*3 d/*5", 10, "a/*2 c/*3 d/*5 | b/*10"},
		{"a tree stays whole", "a/*5 b/x/*4 b/y/*4", 10, "a/*5 | b/x/*4 b/y/*4"},
		{"shared files", "*1 api/*4 api/Utils/*1 common/*2 utility/*4", 10, "api/Utils/*1 common/*2 *1 | api/*4 utility/*4"},
		{"a lone root file joins other shared ones", "*1 api/*10 util/*12", 10, "api/*10 | *1 util/*6 | util/*6"},
		{"even cuts", "api/*11 db/*21", 10, "api/*6 | api/*5 | db/*7 | db/*7 | db/*7"},
		{"all at the root", "*16", 10, "*8 | *8"},
		{"all under common", "common/a/*8 common/b/*8", 10, "common/a/*8 | common/b/*8"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := outlineGroups(mustGroup(t, filesFrom(tt.files), tt.size)); got != tt.want {
				t.Errorf("got  %s\nwant %s", got, tt.want)
			}
		})
	}
	if _, err := GroupFiles([]File{{Path: "a"}}, 0); err == nil {
		t.Error("a size of 0 was accepted")
	}
	if groups := mustGroup(t, nil, 0); len(groups) > 0 { // as with --split-above 0 and no change
		t.Errorf("no files gave the groups %v", groups)
	}
}

func TestGroupFilesKeepsTestsBesideTheirFiles(t *testing.T) {
	groups := mustGroup(t, filesFrom("a.py b.go b2.go b_test.go c.spec.ts c.ts d.go test_a.py"), 5)
	var got []string
	for _, f := range groups[0] {
		got = append(got, f.Path)
	}
	if want := []string{"a.py", "b.go", "b_test.go", "test_a.py"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := outlineGroups(mustGroup(t, filesFrom("a.go a_test.go b.go b_test.go c.go c_test.go"), 5)); got != "*4 | *2" {
		t.Errorf("three pairs were cut into %s", got)
	}
}

func TestGroupFilesWithinTheBudget(t *testing.T) {
	files := []File{fileAdding("a/1", 30), fileAdding("a/2", 30), fileAdding("b/1", 30), fileAdding("b/2", 30), fileAdding("c/big", 200)}
	if got, want := outlineGroups(mustGroup(t, files, 15)), "a/*2 | b/*2 | c/*1 | c/*1 | c/*1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestGroupFilesProperties(t *testing.T) {
	paths := rapid.SliceOfNDistinct(rapid.StringMatching(`((a|a-b|b|util)/){0,3}[p-u](_test)?\.go`), 1, 50, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var files []File
		for _, path := range paths.Draw(t, "paths") {
			files = append(files, fileAdding(path, rapid.SampledFrom([]int{1, 1, 1, 1, 20, 60, 100}).Draw(t, "KiB")))
		}
		size := rapid.IntRange(1, 12).Draw(t, "size")
		groups := mustGroup(t, files, size)

		missing := map[string]int{}
		for _, f := range files {
			missing[f.Path] = f.Added
		}
		for _, group := range groups {
			weight := 0
			for _, f := range group {
				weight += diffWeight(f.Diff)
				missing[f.Path] -= f.Added
				if len(files) > size && isSharedFile(f) != isSharedFile(group[0]) {
					t.Fatalf("%s is beside %s", f.Path, group[0].Path)
				}
			}
			if len(group) > size || weight > requestBudget {
				t.Fatalf("a group has %d files that weigh %d", len(group), weight)
			}
		}
		for path, lines := range missing {
			if lines != 0 {
				t.Fatalf("%s lacks %d lines", path, lines)
			}
		}
		shuffled := mustGroup(t, rapid.Permutation(files).Draw(t, "order"), size)
		if !slices.EqualFunc(groups, shuffled, slices.Equal) {
			t.Fatal("the order of the files changed the groups")
		}
	})
}

func TestAnEditLeavesOtherGroupsAlone(t *testing.T) {
	files := filesFrom("*3 a/*4 b/*4 c/*13 d/*2 e/*7")
	before := mustGroup(t, files, 10)
	for i, f := range files {
		edited := slices.Clone(files)
		edited[i] = fileAdding(f.Path, 95)
		after := mustGroup(t, edited, 10)
		for _, group := range before {
			if !slices.Contains(group, f) && !slices.ContainsFunc(after, func(g []File) bool { return cmp.Equal(g, group) }) {
				t.Errorf("editing %s changed the group of %s", f.Path, group[0].Path)
			}
		}
	}
}
