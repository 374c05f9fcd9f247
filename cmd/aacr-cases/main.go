// Command aacr-cases turns the pull requests of AACR-Bench (https://github.com/alibaba/aacr-bench) into cases for
// `skillrun eval`. It is no part of the skillrun binary; docs/quality.md shows its use and gives the benchmark's credit.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"skillrun/internal/author/skilltest"
	"skillrun/internal/sys/jsonfile"
	"skillrun/internal/sys/paths"
)

// A sample is one pull request in the benchmark's dataset/positive_samples.json.
type sample struct {
	URL      string `json:"githubPrUrl"`
	Base     string `json:"source_commit"`
	Head     string `json:"target_commit"`
	Comments []struct {
		Note, Path, Category string
		From                 int `json:"from_line"`
		To                   int `json:"to_line"`
	}
}

var requestURL = regexp.MustCompile(`^https://[^/]+/(\w[\w.-]*)/(\.?[\w-][\w.-]*)/pull/(\d+)$`)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: aacr-cases positive_samples.json CLONES CASES")
		os.Exit(2)
	}
	written, all, err := convert(os.Args[1], os.Args[2], os.Args[3])
	if err != nil {
		fmt.Fprintln(os.Stderr, "aacr-cases:", err)
		os.Exit(1)
	}
	fmt.Printf("Wrote the cases of the %d of %d requests that have a clone.\n", written, all)
}

// convert writes a case for each request whose repository is in the folder of clones, as OWNER/NAME.
func convert(data, clones, cases string) (written, all int, err error) {
	var samples []sample
	content, err := os.ReadFile(data)
	if err == nil {
		_, err = jsonfile.Parse(data, content, &samples)
	}
	if err == nil {
		err = os.MkdirAll(cases, 0o777)
	}
	if err != nil {
		return 0, 0, err
	}
	for i, s := range samples {
		m := requestURL.FindStringSubmatch(s.URL)
		if m == nil || s.Base == "" || s.Head == "" {
			return 0, 0, fmt.Errorf("%s: sample %d needs a githubPrUrl, a source_commit and a target_commit", data, i+1)
		}
		clone, err := filepath.Abs(filepath.Join(clones, m[1], m[2]))
		if err != nil || !paths.IsRepositoryRoot(clone) {
			continue
		}
		if err := os.WriteFile(filepath.Join(cases, m[1]+"-"+m[2]+"-"+m[3]+".yaml"), s.asCase(clone), 0o666); err != nil {
			return 0, 0, err
		}
		written++
	}
	if written == 0 {
		return 0, 0, fmt.Errorf("%s has none of the repositories; clone one as %s", clones, filepath.Join(clones, "OWNER", "NAME"))
	}
	return written, len(samples), nil
}

// asCase returns JSON, which is YAML too. The benchmark has no severities, so a comment's category stands in.
func (s sample) asCase(clone string) []byte {
	defects := []skilltest.Defect{}
	for i, c := range s.Comments {
		site := fmt.Sprintf("%s:%d-%d", c.Path, min(c.From, c.To), max(c.From, c.To))
		defects = append(defects, skilltest.Defect{ID: fmt.Sprint("D", i+1), Severity: c.Category, Sites: []string{site}, Statement: c.Note})
	}
	content, _ := json.MarshalIndent(map[string]any{"description": s.URL, "repository": clone, "args": s.Base + "..." + s.Head, "defects": defects}, "", "  ") // it is plain data
	return append(content, '\n')
}
