package retry

import (
	"errors"
	"io"
	"testing"
)

func TestOnlyPassingErrorsAreRetriedAndNotForever(t *testing.T) {
	for _, c := range []struct {
		fault           error
		failures, calls int
		want            error
	}{
		{io.ErrNoProgress, 3, 4, nil},
		{io.ErrShortWrite, 3, 1, io.ErrShortWrite},
		{io.ErrNoProgress, 1000, 11, io.ErrNoProgress},
	} {
		calls := 0
		err := Briefly(func() error {
			if calls++; calls <= c.failures {
				return c.fault
			}
			return nil
		}, func(err error) bool { return errors.Is(err, io.ErrNoProgress) })
		if calls != c.calls || !errors.Is(err, c.want) {
			t.Errorf("%d times %q: %d calls, and %v", c.failures, c.fault, calls, err)
		}
	}
}
