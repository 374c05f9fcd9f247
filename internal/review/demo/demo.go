// Package demo makes the sample change that `skillrun demo` reviews, and has scripted
// answers for a review of it.
//
// The change adds paging and an export to a small shop, in 30 files. The export's
// handler lacks authentication because of how its route is registered, and the paging
// skips a page.
package demo

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"golang.org/x/tools/txtar"

	"skillrun/internal/sys/git"
)

// Target names the change.
const Target = "main..export"

// shop holds a template for each file. One that comes out empty does not exist, and
// one with RESOURCE in its name is written for each resource.
//
//go:embed shop.txtar
var shop []byte

var resources = []string{"cart", "coupon", "customer", "invoice", "order", "product", "refund", "shipment"}

// Create makes the repository in an empty folder.
func Create(ctx context.Context, dir string) error {
	repo, err := git.Init(ctx, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err := commit(ctx, repo, false, "Start the shop"); err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "switch", "-c", "export"); err != nil {
		return err
	}
	return commit(ctx, repo, true, "Page the lists, and export customers")
}

// commit records the shop as it is before the change, or after it.
func commit(ctx context.Context, repo *git.Repo, changed bool, message string) error {
	if err := write(repo.Root(), changed); err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "add", "--all", "--force"); err != nil {
		return err
	}
	_, err := repo.Run(ctx, "commit", "-m", message)
	return err
}

// A variant is what a file's template is filled with.
type variant struct {
	Changed  bool
	Resource string
	All      []string
}

func write(dir string, changed bool) error {
	for _, file := range txtar.Parse(shop).Files {
		t, err := template.New(file.Name).Funcs(template.FuncMap{"title": title}).Parse(string(file.Data))
		if err != nil {
			return err
		}
		each := resources[:1]
		if strings.Contains(file.Name, "RESOURCE") {
			each = resources
		}
		for _, resource := range each {
			var content strings.Builder
			if err := t.Execute(&content, variant{changed, resource, resources}); err != nil {
				return err
			}
			text := strings.TrimSpace(content.String())
			if text == "" {
				continue
			}
			path := filepath.Join(dir, strings.Replace(file.Name, "RESOURCE", resource, 1))
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := os.WriteFile(path, []byte(text+"\n"), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
