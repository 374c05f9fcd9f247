// Package yamlnode walks the nodes of a YAML file, through aliases and merge keys, for readers that
// report each problem at its place.
package yamlnode

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/text/lazy"
)

// A Problem says why a file is not valid YAML.
type Problem struct {
	Line    int // 0 if it is not known
	Message string
}

var libraryError = lazy.Regexp(`^(?:yaml: )?(?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)

// Documents returns a file's documents, each with one node as its content. With a problem it
// returns those that it parsed, which must not be walked.
func Documents(content []byte) (documents []*yaml.Node, problem *Problem) {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		document := new(yaml.Node)
		err := decoder.Decode(document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err == nil {
			documents = append(documents, document)
			// This refuses a repeated key, a merge of what is no mapping, and an anchor that holds itself or multiplies without end.
			err = document.Decode(new(any))
		}
		if err != nil {
			match := libraryError().FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(match[1])
			return documents, &Problem{line, match[2]}
		}
	}
}

// Resolve returns the node that an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// IsNull reports whether a node has no value.
func IsNull(node *yaml.Node) bool { return Resolve(node).ShortTag() == "!!null" }

// An Entry is a key of a mapping with its value, which may be an alias.
type Entry struct {
	Key, Value *yaml.Node
	Repeats    *yaml.Node // the earlier key of the same mapping that this one equals once normalized, or nil
}

// Entries returns a mapping's own entries in order, and those merged in with << that it does not replace.
// Keys are the same if they are once normalized.
func Entries(mapping *yaml.Node, normalize func(string) string) (own, merged []Entry) {
	var sources []*yaml.Node
	seen := map[string]*yaml.Node{}
	for pair := range slices.Chunk(Resolve(mapping).Content, 2) {
		key, value := Resolve(pair[0]), pair[1]
		switch name := normalize(key.Value); {
		case key.ShortTag() != "!!merge":
			own = append(own, Entry{key, value, seen[name]})
			seen[name] = cmp.Or(seen[name], key)
		case value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		default:
			sources = append(sources, value)
		}
	}
	for _, source := range sources {
		direct, inherited := Entries(source, normalize)
		for _, entry := range append(direct, inherited...) {
			if name := normalize(entry.Key.Value); seen[name] == nil || entry.Repeats != nil {
				merged, seen[name] = append(merged, entry), entry.Key
			}
		}
	}
	return own, merged
}
