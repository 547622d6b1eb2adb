// Package retry waits out errors that pass by themselves.
package retry

import "time"

// Briefly repeats an operation for about a second while its error is one that passes by itself.
func Briefly(operation func() error, passes func(error) bool) error {
	err := operation()
	for pause := time.Millisecond; pause < time.Second && err != nil && passes(err); pause *= 2 {
		time.Sleep(pause)
		err = operation()
	}
	return err
}
