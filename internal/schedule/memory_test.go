package schedule_test

import (
	"context"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"tensormorph/internal/schedule"
)

const mebibyte = 1 << 20

// letters is a memo of results that take just under a MiB each, and records which it had to compute.
type letters struct {
	*schedule.Memo[rune, rune]
	computed string
}

func newLetters(s *schedule.Scheduler, name string) *letters {
	return &letters{Memo: schedule.NewMemo[rune](s, name, func(rune) int64 { return mebibyte - 1024 })}
}

func (l *letters) ask(ctx context.Context, keys string) {
	for _, key := range keys {
		_, _ = l.Do(ctx, key, func(context.Context) (rune, error) {
			l.computed += string(key)
			return key, nil
		})
	}
}

func (l *letters) want(t *testing.T, all, kept string) {
	t.Helper()
	found := ""
	for _, key := range all {
		if value, ok := l.Get(key); ok {
			found += string(value)
		}
	}
	if found != kept {
		t.Errorf("kept %q of %q, want %q", found, all, kept)
	}
}

func TestTheLeastRecentlyUsedOfAllMemosGoesFirst(t *testing.T) {
	s := schedule.New(1, 6*mebibyte) // room for three
	small, capital := newLetters(s, "small"), newLetters(s, "capital")
	small.ask(t.Context(), "ab")
	capital.ask(t.Context(), "A")
	small.ask(t.Context(), "a")
	capital.ask(t.Context(), "B")
	small.want(t, "ab", "a")
	capital.want(t, "AB", "AB")
	use := s.Snapshot().Memory.Caches[0]
	if small.computed != "ab" || use.Name != "small" || use.Hits != 1 || use.Misses != 2 || use.Evictions != 1 || use.Entries != 1 {
		t.Errorf("computed %q, with %+v", small.computed, use)
	}
}

func TestStepsTakeRoomFromMemosButLeaveAnEighth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := schedule.New(2, 16*mebibyte)
		memo := newLetters(s, "letters")
		memo.ask(t.Context(), "abcdefgh")
		memo.want(t, "abcdefgh", "abcdefgh")
		first := hold(t, s, 8*mebibyte)
		memo.want(t, "abcdefgh", "efgh")
		second := hold(t, s, 8*mebibyte)
		memo.want(t, "abcdefgh", "gh")
		first()
		second()
		memo.ask(t.Context(), "abc")
		memo.want(t, "abcdefgh", "abcgh")
	})
}

func TestAClosedMemoGivesItsBytesBack(t *testing.T) {
	s := schedule.New(1, 64*mebibyte)
	closed, open := newLetters(s, "letters"), newLetters(s, "letters")
	closed.ask(t.Context(), "ab")
	open.ask(t.Context(), "c")
	closed.Close()
	closed.ask(t.Context(), "aa")
	if uses := s.Snapshot().Memory.Caches; closed.computed != "abaa" || len(uses) != 1 || uses[0].Entries != 1 {
		t.Errorf("computed %q, with %+v", closed.computed, uses)
	}
}

func TestReleaseSparesWhatAnotherOwnerUsedSince(t *testing.T) {
	s := schedule.New(1, 64*mebibyte)
	memo := newLetters(s, "letters")
	base, _ := s.Begin(t.Context(), "tiles", "base")
	tuned, _ := s.Begin(t.Context(), "tiles", "tuned")
	memo.ask(base, "ab")
	memo.ask(tuned, "bc")
	s.Release("base")
	memo.want(t, "abc", "bc")
}

func TestMemosKeepToTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const budget = 20_000
		s := schedule.New(1, budget)
		sizeOf := func(size int64) int64 { return size }
		memos := []*schedule.Memo[int, int64]{schedule.NewMemo[int](s, "a", sizeOf), schedule.NewMemo[int](s, "b", sizeOf)}
		for range 40 {
			memo, key := rapid.SampledFrom(memos).Draw(t, "memo"), rapid.IntRange(0, 9).Draw(t, "key")
			memo.Put(key, rapid.Int64Range(0, budget).Draw(t, "size"))
			a, b := s.Snapshot().Memory.Caches[0], s.Snapshot().Memory.Caches[1]
			if _, isKept := memo.Get(key); !isKept || (a.Bytes+b.Bytes > budget/2 && a.Entries+b.Entries > 1) {
				t.Fatalf("the latest is kept: %t, with %+v and %+v", isKept, a, b)
			}
		}
	})
}
