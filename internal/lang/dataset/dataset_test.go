package dataset_test

import (
	"strings"
	"testing"

	"skillrun/internal/lang/dataset"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/plaintext"
)

func field(name string, t *shape.Type) shape.Field {
	name, optional := strings.CutSuffix(name, "?")
	return shape.Field{Name: name, Type: t, Optional: optional}
}

func listOf(fields ...shape.Field) *shape.Type { return shape.ListOf(shape.ObjectOf(fields...)) }

// read returns a file's warnings, and then its value as JSON or its error.
func read(name, content string, t *shape.Type) (got string) {
	value, err := dataset.File{Name: name, Content: []byte(content), Input: "x", Warn: func(w string) { got += w + "\n" }}.Read(t)
	if err != nil {
		return got + err.Error()
	}
	return got + shape.JSON(value)
}

func TestEveryWayToSaveATableGivesTheSameRows(t *testing.T) {
	stock := listOf(field("id", shape.Int), field("part_name", shape.String), field("price", shape.Number), field("sold?", shape.Bool))
	const want = `[{"id":1,"part_name":"Nut, 5\"\nlong","price":1234.5,"sold":true},{"id":2,"part_name":"007","price":0.25,"sold":false}]`
	const clean = "id,part_name,price,sold\n1,\"Nut, 5\"\"\nlong\",1234.5,true\n2,007,0.25,\n"
	const first, second = `{"id":1,"part_name":"Nut, 5\"\nlong","price":1234.5,"sold":true}`, `{"ID":"2","Part Name":"007","price":0.25,"sold":null,"more":1}`
	for name, content := range map[string]string{
		"clean":      clean,
		"BOM, CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":         strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":     plaintext.EncodeLike("\xff\xfe", "id\tpart_name\tsold\tprice\n1\t\"Nut, 5\"\"\nlong\"\tTRUE\t1234.5\n2\t007\t\t.25"),
		"semicolons": "\n;;;;\n ID ;Part Name;PRICE;Sold;;\n1;\"Nut, 5\"\"\nlong\";1.234,50;yes;;\n;;;;\n\n02; 007 ;0,25\n",
		"sep=":       "sep=:\nid:part_name:price:sold\n1.0:\"Nut, 5\"\"\nlong\":1,234.5:1\n+2:007:2.5E-1:no\n",
		"joined":     strings.Replace(clean, "\n2,", "\nid,part_name,price,sold\n2,", 1),
		"JSON":       "\ufeff[\n" + first + ",\n" + second + "\n]",
		"JSON Lines": first + "\r\n\r\n" + second,
		"pages":      "[" + first + "][]\n[" + second + "]",
	} {
		if got := read("stdin", content, stock); got != want {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestWhatAFileGives(t *testing.T) {
	issues := listOf(field("id", shape.Int), field("title", shape.String), field("labels?", shape.ListOf(shape.String)))
	prices, counts := listOf(field("n", shape.Number), field("note?", shape.String)), listOf(field("n", shape.Int), field("note?", shape.String))
	texts := shape.ListOf(shape.String)
	for _, c := range []struct {
		name, content string
		t             *shape.Type
		want          string // the start of what is read
	}{
		{"f", "id,title,labels\n1,5\" disk,\"a, b\"", issues, `[{"id":1,"labels":["a","b"],"title":"5\" disk"}]`},
		{"f", "id,title", issues, `[]`},
		{"f", "Issues\n\nid,title\n1,a", issues, "the header of f is row 3, and what stands above it is not used\n[{"},
		{"f", "id,title,lables\n1,a,b", issues, `the column "lables" of f is not used; did you mean "labels"?`},
		{"f", "id,title\n1,\"a\nb\"\n\nx,c\n,d", issues, "f, row 4 (line 5), column \"id\": expected int, got the text \"x\"\nf, row 5 (line 6), column \"id\": it is empty"},
		{"f", "id,title\n1,a,b", issues, "f, row 2: it has 3 cells, and the header 2"},
		{"f", "id,title\n1", issues, `f, row 2, column "title": the row ends before it`},
		{"f", "id,title\n1,\"a\n2,b\n", issues, "f has a stray or unclosed quote in the row that begins in line 2"},
		{"f", "id,title\n1,5\" a\n2,\"b\n3,c\n", issues, "f has a stray or unclosed quote"},
		{"f", "id;name\n1;a", issues, `f has no column "title"; its header, row 1, has "id, name"`},
		{"f", "id,Title,TITLE\n1,a,b", issues, `f has "title" in both columns 2 and 3`},
		{"f", "id,title\n1,caf\xe9", issues, "f is not UTF-8, first in line 2"},
		{"f", "PK\x03\x04", issues, "f is a workbook"},
		{"f", "\ufeff\n", issues, "f is empty"},
		{"f", "sep=,\n,,\n", issues, "f has no header"},
		{"f", "{\"id\":1,\"title\":\"a\"}\n\n{\"id\":1.5}", issues, "f, row 2 (line 3), column \"id\": expected int, got 1.5\nf, row 2 (line 3), column \"title\": it is missing"},
		{"f", "[{\"id\":1,\"title\":\"a\"},\n{\"id\":", issues, "f ends in the middle of its JSON, in the value that begins in line 2"},
		{"f", "[{\"id\":1,\"title\":\"a\"}", issues, "f ends in the middle"},
		{"f", "{\"id\":1,\"title\":\"a\"}\n,", issues, "f is not JSON"},
		{"f", `{"issues": []}`, issues, `f, row 1: it has none of the fields {id, title, labels}, but "issues"`},
		{"f", "[3]", issues, "f, row 1: expected {id, title, labels}, got 3"},
		{"f", "n;note\n1,234;a", prices, `f, row 2, column "n": 1,234 could be 1234 or 1.234`},
		{"f", "n;note\n1.234;a", prices, `f, row 2, column "n": 1.234 could be 1.234 or 1234`},
		{"f", "n;note\n1.234;\n0,5;", prices, `[{"n":1234,"note":""},{"n":0.5,`},
		{"f", "n,note\n1.234,", prices, `[{"n":1.234,`},
		{"f", "n,note\n\"1,234\",", counts, `[{"n":1234,`},
		{"f", "n;note\n1.234;", counts, `[{"n":1234,`},
		{"f", "n,note\n1.234,", counts, `f, row 2, column "n": expected int`},
		{"f", "n\n1\n2", prices.Elem, "f has 2 rows, and this input is one object"},
		{"f", `{"n": "2"}`, prices.Elem, `{"n":2,"note":""}`},
		{"f", "[slug].tsx\r\n\r\na, b\n\"c\\td\"\n", texts, `["[slug].tsx","a, b","c\td"]`},
		{"f", `["a", 1.10]`, texts, `["a","1.10"]`},
		{"f.csv", "X,y\na,b", texts, `["a"]`},
		{"f.csv", "a\nb", texts, `f.csv has no column "x"`},
		{"f", "[1,2]\n[3]", shape.ListOf(shape.ListOf(shape.Int)), `[[1,2],[3]]`},
		{"f", "[[1,2], [3]]", shape.ListOf(shape.ListOf(shape.Int)), `[[1,2],[3]]`},
		{"f", "a;b\n1;2", shape.ListOf(shape.Any), `[{"a":"1","b":"2"}]`},
		{"f", "a;b,c\n1;2,3", shape.ListOf(shape.Any), `f has both ',' and ';' in its header`},
		{"f", `{"a": [1]}`, shape.Any, `{"a":[1]}`},
	} {
		if got := read(c.name, c.content, c.t); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q as %s gave\n%s\nwant\n%s", c.content, c.t, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("sep=;\nid;title\n1;\"a\nb\"\n")
	f.Add(`[{"id": 1, "title": "a"}]`)
	f.Fuzz(func(_ *testing.T, content string) {
		read("f", content, listOf(field("id", shape.Number), field("title?", shape.String)))
		read("f", content, shape.Any)
	})
}
