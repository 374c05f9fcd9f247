package engine

import (
	"container/heap"
	"slices"
)

// An agenda is all that a scheduler has yet to do, as small moves. The topmost in the skill comes
// first. Opening a loop's next item is a move, so items that nobody has room for cost nothing.
type agenda struct {
	moves  moves
	queued int
}

type move struct {
	order  []int
	number int // breaks a tie
	play   func()
}

func (a *agenda) queue(order []int, play func()) {
	a.queued++
	heap.Push(&a.moves, move{order, a.queued, play})
}

func (a *agenda) empty() bool { return len(a.moves) == 0 }

func (a *agenda) playFirst() { heap.Pop(&a.moves).(move).play() }

// moves is a heap.Interface.
type moves []move

func (m moves) Len() int      { return len(m) }
func (m moves) Swap(i, j int) { m[i], m[j] = m[j], m[i] }
func (m *moves) Push(x any)   { *m = append(*m, x.(move)) }

func (m moves) Less(i, j int) bool {
	order := slices.Compare(m[i].order, m[j].order)
	return order < 0 || order == 0 && m[i].number < m[j].number
}

func (m *moves) Pop() any {
	last := len(*m) - 1
	top := (*m)[last]
	(*m)[last] = move{}
	*m = (*m)[:last]
	return top
}
