package tool

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
)

func (q query) search(ctx context.Context, source file) fileResult {
	s := scan{query: &q, name: printable(source.shown), number: 1}
	mayGoOn := false // whether a match could run on into the next block
	s.err = q.workspace.blocks(ctx, source, func(block []byte) bool {
		s.divided = s.divided || mayGoOn && len(block) > 0
		mayGoOn = q.Multiline || !bytes.HasSuffix(block, []byte("\n"))
		// Read shows no CR, so a pattern that spans lines expects none unless it names one.
		if q.Multiline && !strings.Contains(q.Pattern, `\r`) {
			block = bytes.ReplaceAll(block, []byte("\r\n"), []byte("\n"))
		}
		matches := q.matcher.lineTest(block)
		if matches == nil && source.size <= blockSize {
			return false
		}
		start := 0
		for line := range bytes.Lines(block) {
			text, ended := chomp(line)
			s.line(text, matches != nil && matches(start, text))
			if q.Mode == showFiles && s.count > 0 || len(s.lines) > q.Offset+q.Limit {
				return false
			}
			start += len(line)
			if ended {
				s.number++
			}
		}
		return true
	})
	if s.count > 0 && q.Mode == showFiles {
		s.lines = []string{s.name}
	} else if s.count > 0 && q.Mode == showCount {
		s.lines = []string{fmt.Sprintf("%s:%d", s.name, s.count)}
	}
	return s.fileResult
}

// A scan is the state of a query while it reads one file.
type scan struct {
	*query
	fileResult
	name               string
	number             int // of the current line, which comes in several pieces if it is huge
	matchedAt, shownAt int // the numbers of the last such lines
	preceding          []contextLine
}

// A contextLine will be shown if a match follows soon enough.
type contextLine struct {
	number int
	text   string
}

func (s *scan) line(text []byte, matches bool) {
	if s.matchedAt == s.number {
		return
	}
	if matches {
		s.count++
		s.matchedAt = s.number
	}
	switch {
	case s.Mode != showContent:
	case matches:
		for _, earlier := range s.preceding {
			if earlier.number > s.shownAt && earlier.number < s.number {
				s.show(earlier.number, "-", earlier.text)
			}
		}
		s.preceding = nil
		s.show(s.number, ":", s.matcher.excerpt(text, maxExcerpt))
	case s.shownAt == s.number:
	case s.count > 0 && s.number <= s.matchedAt+s.After:
		s.show(s.number, "-", shorten(text, maxExcerpt))
	case s.Before > 0:
		s.preceding = append(s.preceding[max(0, len(s.preceding)+1-s.Before):], contextLine{s.number, shorten(text, maxExcerpt)})
	}
}

func (s *scan) show(number int, mark, text string) {
	if s.shownAt > 0 && number > s.shownAt+1 && s.After+s.Before > 0 {
		s.lines = append(s.lines, "--")
	}
	s.shownAt = number
	if s.Numbers {
		text = strconv.Itoa(number) + mark + text
	}
	s.lines = append(s.lines, s.name+mark+text)
}
