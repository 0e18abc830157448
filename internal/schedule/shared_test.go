package schedule_test

import (
	"context"
	"io/fs"
	"testing"
	"testing/synctest"

	"tensormorph/internal/schedule"
)

func TestWorkThatLostItsOwnersFilesIsRedoneByAnotherCaller(t *testing.T) {
	for _, loss := range []error{fs.ErrClosed, context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			var shared schedule.Shared[string, int]
			closed := make(chan struct{})
			go func() {
				_, err := shared.Do(t.Context(), "key", func(context.Context) (int, error) {
					<-closed
					return 0, loss
				})
				if err == nil {
					t.Error("the owner of the work was not told of its failure")
				}
			}()
			synctest.Wait()
			go func() {
				if got, err := shared.Do(t.Context(), "key", func(context.Context) (int, error) { return 42, nil }); got != 42 {
					t.Errorf("the other caller got %d, %v", got, err)
				}
			}()
			synctest.Wait()
			close(closed)
			synctest.Wait()
		})
	}
}
