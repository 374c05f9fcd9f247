package engine

import (
	"container/heap"
	"slices"
)

// A callback is something that a scheduler has yet to do.
type callback struct {
	order  []int
	number int // breaks a tie: the one that was queued first runs first
	run    func()
}

// queue schedules a callback. That of the topmost step in the skill runs first.
// A loop opens each item from a callback, so items that there is no room for yet cost nothing.
func (s *Scheduler) queue(order []int, run func()) {
	s.queued++
	heap.Push(&s.pending, callback{order, s.queued, run})
}

// callbackHeap implements heap.Interface.
type callbackHeap []callback

func (h callbackHeap) Len() int      { return len(h) }
func (h callbackHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *callbackHeap) Push(x any)   { *h = append(*h, x.(callback)) }

func (h callbackHeap) Less(i, j int) bool {
	order := slices.Compare(h[i].order, h[j].order)
	return order < 0 || order == 0 && h[i].number < h[j].number
}

func (h *callbackHeap) Pop() any {
	last := len(*h) - 1
	top := (*h)[last]
	(*h)[last] = callback{}
	*h = (*h)[:last]
	return top
}
