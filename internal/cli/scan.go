package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/text/suggest"
)

// scanned is what is left of a command line when its flags have been taken out.
type scanned struct {
	words     []string
	dashes    int   // how many words stand before the -- that ends the flags, or -1
	hasFlags  bool  // a known flag is on the line
	unknown   bool  // an unknown one is
	waiting   *flag // the line's last flag, if that lacks its value
	ambiguous []ambiguousWord
	err       error // of the first flag that is wrong
}

// An ambiguousWord follows an unknown flag, and may or may not be that flag's value.
type ambiguousWord struct {
	flag, word string
	position   int // among the words
}

// scan calls set for each known flag. Flags may stand anywhere before a --. It goes on after
// an error, since help, completion and the search for a skill's name need the rest of the line.
func scan(args []string, known flags, set func(*flag, string) error) (s scanned) {
	s.dashes = -1
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		if word == "--" {
			s.dashes, s.words = len(s.words), append(s.words, args[1:]...)
			break
		}
		if !strings.HasPrefix(word, "-") || word == "-" {
			s.words = append(s.words, word)
			continue
		}
		typed, value, joined := strings.Cut(word, "=")
		name := flagName(strings.TrimLeft(typed, "-"))
		f, next := known.named(name), ""
		if len(args) > 1 {
			next = args[1]
		}
		switch {
		case f == nil:
			s.unknown, s.err = true, cmp.Or(s.err, unknownFlag(typed, name, known))
			if !joined && next != "" && !strings.HasPrefix(next, "-") {
				s.ambiguous, args = append(s.ambiguous, ambiguousWord{name, next, len(s.words)}), args[1:]
			}
			continue
		case joined:
		case f.isSwitch() && next != "true" && next != "false":
			value = "true"
		case len(args) > 1:
			value, args = next, args[1:]
		case name == "args": // it may be empty, as in `--args $EMPTY`
			s.waiting = f
		default:
			s.waiting, s.err = f, cmp.Or(s.err, fmt.Errorf("%s needs a value, as in `%[1]s %s`", word, f.placeholder()))
		}
		s.hasFlags, s.err = true, cmp.Or(s.err, set(f, value))
	}
	return s
}

func unknownFlag(typed, name string, known flags) error {
	var names []string
	for _, f := range known {
		names = append(names, f.names...)
	}
	if positive, ok := strings.CutPrefix(name, "no-"); ok && slices.Contains(names, positive) {
		return fmt.Errorf("there is no flag %s; did you mean --%s=false?", typed, positive)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("there is no flag %s; did you mean %s?", typed, dashed(nearest))
	}
	if args := known.named("args"); args == nil || args.hidden {
		return fmt.Errorf("there is no flag %s; add --help to see them all", typed)
	}
	return fmt.Errorf("there is no flag %s; add --help to see them all, or put text for the skill in --args", typed)
}
