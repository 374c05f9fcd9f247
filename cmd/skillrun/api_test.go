package main

import (
	"fmt"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"
)

var internalType = regexp.MustCompile(`skillrun/internal/[\w/]+\.\w+`)

// TestPublicAPI lists all that a Go program can use. A line that is gone breaks programs, and a new one is a promise.
func TestPublicAPI(t *testing.T) {
	const golden = "../../testdata/golden/api.txt"
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes},
		"skillrun/skill", "skillrun/planner", "skillrun/engine", "skillrun/agents", "skillrun/examples")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	var objects []types.Object
	names := map[string]string{} // the public names of internal types
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
				if alias, ok := object.Type().(*types.Alias); ok && alias.Obj() == object {
					names[typeOf(alias.Rhs())] = p.Types.Name() + "." + name
				}
			}
		}
	}
	var lines []string
	for _, object := range objects {
		lines = append(lines, declarationsOf(object)...)
	}
	slices.Sort(lines)
	got := internalType.ReplaceAllStringFunc(strings.Join(lines, "\n")+"\n", func(name string) string {
		if names[name] == "" {
			t.Errorf("the API uses %s, which a Go program cannot name", name)
			return name
		}
		return names[name]
	})
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("the API has changed (-want +got): %v\n%s", err, diff)
	}
}

// declarationsOf has a line for an object, and for a type one for each exported field and method.
func declarationsOf(object types.Object) []string {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprint(name, " ", typeOf(object.Type()), " = ", object.Val())}
	case *types.Func, *types.Var:
		return []string{name + " " + typeOf(object.Type())}
	}
	t := object.Type()
	lines := []string{name + " " + typeOf(t.Underlying())}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		lines = []string{name + " struct"}
		lines = append(lines, fieldsOf(name, fields)...)
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+typeOf(method.Type()))
		}
	}
	return lines
}

// fieldsOf includes the fields that are promoted from an embedded struct.
func fieldsOf(name string, fields *types.Struct) (lines []string) {
	for field := range fields.Fields() {
		if field.Exported() {
			lines = append(lines, name+"."+field.Name()+" "+typeOf(field.Type()))
		} else if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			lines = append(lines, fieldsOf(name, inner)...)
		}
	}
	return lines
}

// typeOf writes a function's type without the names of its parameters, which may change.
func typeOf(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(p *types.Package) string {
			if strings.Contains(p.Path(), "/internal/") {
				return p.Path()
			}
			return p.Name()
		})
	}
	list := func(tuple *types.Tuple) string {
		var spelled []string
		for v := range tuple.Variables() {
			spelled = append(spelled, typeOf(v.Type()))
		}
		return strings.Join(spelled, ", ")
	}
	parameters := list(signature.Params())
	if signature.Variadic() {
		parameters += "..."
	}
	return strings.TrimSuffix("func("+parameters+") ("+list(signature.Results())+")", " ()")
}
