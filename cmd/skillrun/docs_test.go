package main

// The manual is tested as it is written. Each page is read from its top, in a workspace of its own:
//
//	```LANG title="PATH"   is saved as that file
//	```console             each `$ command` runs without a model, and prints what follows it; … stands for any text
//	```markdown            is a whole skill or agent that compiles, or an excerpt of a bundled one
//	```sh                  does not run, but each of its skillrun lines has only flags that exist

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/syntax"

	"skillrun/examples"
)

func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, path := range append(pages, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "")
			p := r.readPage(path)
			for _, link := range p.links {
				r.follow(path, link)
			}
			for _, f := range p.fences {
				r.try(f)
			}
		})
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	links := newRig(t, "").readPage("../../README.md").links
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range pages {
		if name := "docs/" + filepath.Base(page); !slices.Contains(links, name) {
			t.Errorf("the README has no link to %s", name)
		}
	}
}

type manualPage struct {
	fences         []fence
	links, anchors []string
}

type fence struct{ language, title, text string }

var (
	fenceTitle  = regexp.MustCompile(`title="(.+?)"`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func (r *rig) readPage(path string) (p manualPage) {
	source, err := os.ReadFile(path)
	r.check(err)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	r.check(ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			words := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
		case *ast.FencedCodeBlock:
			f := fence{language: string(node.Language(source)), text: string(node.Lines().Value(source))}
			if node.Info != nil {
				if title := fenceTitle.FindSubmatch(node.Info.Value(source)); title != nil {
					f.title = string(title[1])
				}
			}
			p.fences = append(p.fences, f)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func (r *rig) follow(page, link string) {
	if strings.Contains(link, "://") {
		return
	}
	file, anchor, _ := strings.Cut(link, "#")
	target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
	if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(r.readPage(target).anchors, anchor) {
		r.Errorf("the link %s leads nowhere", link)
	}
}

func (r *rig) try(f fence) {
	switch {
	case f.title != "":
		r.save(f.title, f.text)
		if strings.HasSuffix(f.title, ".md") && strings.HasPrefix(f.text, "---") {
			r.compiles(f.title, f.text)
		}
	case f.language == "markdown" && strings.HasPrefix(f.text, "---"):
		r.save("shown/SKILL.md", f.text)
		r.compiles("shown", f.text)
		r.check(os.RemoveAll(filepath.Join(r.dir, "shown")))
	case f.language == "markdown" && !isExcerpt(f.text):
		r.Errorf("this is neither a whole definition nor part of a bundled one:\n%s", f.text)
	case f.language == "console":
		r.replay(f.text)
	case f.language == "sh":
		r.hasItsFlags(f.text)
	}
}

func (r *rig) save(path, content string) {
	path = filepath.Join(r.dir, path)
	r.check(os.MkdirAll(filepath.Dir(path), 0o777))
	r.check(os.WriteFile(path, []byte(content), 0o666))
}

func (r *rig) compiles(path, content string) {
	if printed, err := r.command("check", path).CombinedOutput(); err != nil {
		r.Errorf("this does not compile:\n%s\n%s", content, printed)
	}
}

func isExcerpt(excerpt string) bool {
	files, _ := fs.Glob(examples.Skills, "*/SKILL.md")
	return slices.ContainsFunc(files, func(file string) bool {
		content, _ := examples.Skills.ReadFile(file)
		return strings.Contains(string(content), excerpt)
	})
}

// replay runs a transcript. A command that is shown with no output must succeed, and may print anything.
func (r *rig) replay(transcript string) {
	for _, exchange := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(exchange, "\n")
		cmd := exec.CommandContext(r.Context(), "sh", "-c", line)
		cmd.Dir, cmd.Env = r.dir, r.command().Env
		cmd.Env = append(cmd.Env, "SKILLRUN_MODEL=", "GIT_CONFIG_NOSYSTEM=1",
			"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid")
		printed, err := cmd.CombinedOutput()
		if strings.TrimSpace(shown) == "" && err == nil {
			continue
		}
		if !elided(shown).Match(printed) {
			r.Errorf("$ %s\nprinted (%v):\n%s\nand the page shows:\n%s", line, err, printed, shown)
		}
	}
}

var duration = regexp.MustCompile(`\d+\\\.\ds\b`)

// elided matches what a page shows, with any text for … and any time for a time.
func elided(shown string) *regexp.Regexp {
	pattern := duration.ReplaceAllLiteralString(regexp.QuoteMeta(strings.TrimSpace(shown)), `[\d.ms]+`)
	pattern = strings.NewReplacer("…\n", "(.*\n)?", "…", ".*").Replace(pattern)
	return regexp.MustCompile(`(?s)^\s*` + pattern + `\s*$`)
}

// hasItsFlags asks each skillrun command of a script for its help, which refuses an unknown flag.
func (r *rig) hasItsFlags(script string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	r.check(err)
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) < 2 || call.Args[0].Lit() != "skillrun" {
			continue
		}
		words := []string{"--help"}
		for _, word := range call.Args[1:] {
			words = append(words, cmp.Or(word.Lit(), "text"))
		}
		if printed, err := r.command(words...).CombinedOutput(); err != nil && !strings.Contains(string(printed), "there is no skill") {
			r.Errorf("skillrun %s: %s", strings.Join(words[1:], " "), printed)
		}
	}
}
