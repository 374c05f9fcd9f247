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

// oneGlob is an item of a list that spaces or commas separate, outside braces.
var oneGlob = lazy.Regexp(`(\{[^}]*\}|[^\s,])+`)

// filtered lists the files in a folder that a list of globs and a language select. Either may be empty.
func (v view) filtered(ctx context.Context, dir file, globs, language string) (listing, error) {
	var include, exclude []string
	for _, pattern := range oneGlob().FindAllString(globs, -1) {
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
		// Models write a glob from the folder searched as often as from the root.
		matches := func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, name) ||
				dir.shown != "." && doublestar.MatchUnvalidated(pattern, dir.shown+"/"+name)
		}
		ending := path.Ext(name)
		return (language == "" || len(ending) > 1 && slices.Contains(endings, ending[1:])) &&
			(include == nil || slices.ContainsFunc(include, matches)) &&
			!slices.ContainsFunc(exclude, matches)
	})
}

// anchored lets a glob that names no folder match at any depth.
func anchored(pattern string) string {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return strings.TrimPrefix(pattern, "./")
}
