// Package jsonline writes JSON for people and models to read.
package jsonline

import (
	"bytes"
	"encoding/json"
)

// Of encodes a value as one line, with its line end. && and < stay as they are.
// On an error the line is empty.
func Of(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

// Text is Of without the line end, for a value that holds only what JSON can.
func Text(value any) string {
	line, _ := Of(value)
	return string(bytes.TrimSpace(line))
}
