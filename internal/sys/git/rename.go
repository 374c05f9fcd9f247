package git

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc64"
	"maps"
	"slices"
)

// maxGitRenames bounds git's search for edited renames, which compares every added file with every deleted one.
// Git gives that search up above this number squared of pairs, and pairRenames takes over.
const maxGitRenames = 100

// pairRenames joins each added file to a deleted one with which it shares half of its bytes or more, as git does.
func (r *Repo) pairRenames(ctx context.Context, deltas []Delta) ([]Delta, error) {
	var added, deleted []*renameSide
	for i := range deltas {
		if d := &deltas[i]; d.Old.ID == "" {
			added = append(added, &renameSide{delta: d, size: int(d.New.Size)})
		} else if d.New.ID == "" {
			deleted = append(deleted, &renameSide{delta: d, size: int(d.Old.Size)})
		}
	}
	if len(added)*len(deleted) <= maxGitRenames*maxGitRenames {
		return deltas, nil
	}
	for _, side := range slices.Concat(added, deleted) {
		if e := cmp.Or(side.delta.New, side.delta.Old); e.Kind == Regular {
			content, err := r.Blob(ctx, e.ID)
			if err != nil {
				return nil, err
			}
			side.pieces = cutPieces(content)
		}
	}
	newRenameIndex(deleted).pair(added)
	return slices.DeleteFunc(deltas, func(d Delta) bool { return d == Delta{} }), nil
}

// A renameSide is an added or a deleted file.
type renameSide struct {
	delta  *Delta
	size   int
	pieces map[uint64]int // the bytes that each piece takes in it, by the piece's hash
	paired bool
}

// cutPieces cuts content into its lines, and long lines into parts. A line is the same with CRLF as with LF.
func cutPieces(content []byte) map[uint64]int {
	const maxPiece = 64
	pieces, table := map[uint64]int{}, crc64.MakeTable(crc64.ECMA)
	for line := range bytes.Lines(content) {
		for piece := range slices.Chunk(line, maxPiece) {
			pieces[crc64.Checksum(bytes.TrimRight(piece, "\r\n"), table)] += len(piece)
		}
	}
	return pieces
}

// similarity is the percentage of the larger file that the other has too.
func (s *renameSide) similarity(other *renameSide) int {
	shared := 0
	for piece, size := range s.pieces {
		shared += min(size, other.pieces[piece])
	}
	return shared * 100 / max(s.size, other.size)
}

// A renameIndex finds deleted files by their pieces, so that a file is compared with few others.
type renameIndex struct {
	holders     map[uint64][]*renameSide
	comparisons int
}

func newRenameIndex(deleted []*renameSide) *renameIndex {
	x := &renameIndex{holders: map[uint64][]*renameSide{}}
	for _, side := range deleted {
		for piece := range side.pieces {
			x.holders[piece] = append(x.holders[piece], side)
		}
	}
	return x
}

// pair gives the deltas of added files their old sides, and empties those of the deleted files that it took.
// The closest go first, so that a file which only has the same boilerplate cannot take another's source.
func (x *renameIndex) pair(added []*renameSide) {
	for _, percent := range []int{90, 80, 70, 60, 50} {
		for _, side := range added {
			if source := x.source(side, percent); source != nil {
				side.delta.Old, *source.delta = source.delta.Old, Delta{}
				side.paired, source.paired = true, true
			}
		}
	}
}

// source returns a free deleted file that is at least so similar to an added one. It is nil only if there is none.
func (x *renameIndex) source(added *renameSide, percent int) (best *renameSide) {
	const maxCandidates = 16 // once one of them will do
	if added.paired {
		return nil
	}
	rarestFirst := slices.SortedFunc(maps.Keys(added.pieces), func(a, b uint64) int {
		return cmp.Or(len(x.holders[a])-len(x.holders[b]), cmp.Compare(a, b))
	})
	compared := map[*renameSide]bool{}
	left := added.size // the most that it can share with a file that had none of the pieces so far
	for _, piece := range rarestFirst {
		if left*100 < percent*added.size {
			break
		}
		for _, candidate := range x.holders[piece] {
			if candidate.paired || min(left, candidate.size)*100 < percent*max(added.size, candidate.size) || compared[candidate] {
				continue
			}
			compared[candidate] = true
			x.comparisons++
			if similarity := added.similarity(candidate); similarity >= percent {
				best, percent = candidate, similarity+1
			}
			if best != nil && len(compared) >= maxCandidates {
				return best
			}
		}
		left -= added.pieces[piece]
	}
	return best
}
