package tool

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"skillrun/internal/text/lazy"
)

// extensions are those of the languages whose name is not their only one.
var extensions = map[string]string{
	"c": "c,h", "cpp": "cpp,cc,cxx,hpp,hh,hxx,h", "csharp": "cs", "css": "css,scss", "elixir": "ex,exs", "golang": "go",
	"haskell": "hs", "html": "html,htm", "js": "js,jsx,mjs,cjs,vue", "javascript": "js,jsx,mjs,cjs,vue", "kotlin": "kt,kts",
	"markdown": "md,mdx,markdown", "md": "md,mdx,markdown", "perl": "pl,pm", "protobuf": "proto", "py": "py,pyi",
	"python": "py,pyi", "ruby": "rb", "rust": "rs", "sh": "sh,bash,zsh", "shell": "sh,bash,zsh", "terraform": "tf",
	"ts": "ts,tsx,mts,cts", "typescript": "ts,tsx,mts,cts", "yaml": "yaml,yml",
}

// The items of a list that commas separate, and of one that spaces do, outside braces.
var (
	betweenCommas = lazy.Regexp(`(\{[^}]*\}|[^,])+`)
	betweenSpaces = lazy.Regexp(`(\{[^}]*\}|\S)+`)
)

// splitGlobs returns the globs of a list. A space separates two, unless it is in the name of a file that is there.
func (v view) splitGlobs(ctx context.Context, dir file, list string) (globs []string) {
	for _, item := range betweenCommas().FindAllString(list, -1) {
		item = strings.TrimSpace(item)
		parts := betweenSpaces().FindAllString(item, -1)
		if len(parts) > 1 && checkGlob(item) == nil {
			whole := anchored(strings.TrimPrefix(item, "!")) + "{,/**}"
			if found, _ := v.list(ctx, dir, func(name string) bool { return matchesFrom(dir, whole, name) }); len(found.files) > 0 { // the search reports an error
				parts = []string{item}
			}
		}
		globs = append(globs, parts...)
	}
	return globs
}

// matchesFrom matches a file's path from a folder, or from the root, as models write a glob from either.
func matchesFrom(dir file, pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, name) || dir.shown != "." && doublestar.MatchUnvalidated(pattern, dir.shown+"/"+name)
}

// filtered lists the files in a folder that a list of globs and a language select. Either may be empty.
func (v view) filtered(ctx context.Context, dir file, globs, language string) (listing, error) {
	var include, exclude []string
	for _, pattern := range v.splitGlobs(ctx, dir, globs) {
		if err := checkGlob(pattern); err != nil {
			return listing{}, err
		}
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			exclude = append(exclude, anchored(rest), anchored(rest)+"/**")
		} else {
			include = append(include, anchored(pattern))
		}
	}
	language = strings.ToLower(language)
	endings := append(strings.Split(extensions[language], ","), language)
	return v.list(ctx, dir, func(name string) bool {
		matches := func(pattern string) bool { return matchesFrom(dir, pattern, name) }
		ending := path.Ext(name)
		return (language == "" || len(ending) > 1 && slices.Contains(endings, ending[1:])) &&
			(include == nil || slices.ContainsFunc(include, matches)) &&
			!slices.ContainsFunc(exclude, matches)
	})
}

// anchored lets a glob that names no folder match at any depth.
func anchored(pattern string) string {
	pattern = withRealNames(strings.TrimSuffix(pattern, "/"))
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return strings.TrimPrefix(pattern, "./")
}
