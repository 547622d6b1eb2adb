// Package jsonline writes JSON for people and models to read, and reads it back without changing a number.
package jsonline

import (
	"bytes"
	"encoding/json"
	"errors"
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

// Decode is json.Unmarshal, except that numbers stay as they were written, which is how rules compare them.
func Decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("text follows the JSON value")
	}
	return err
}
