package checkpoint

import (
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
)

// A large file leaves two kinds of note among the objects, both named after its stamp. "sum" holds its hash, so
// that it is not read again. "part" is a copy that ran out of time, followed by the state of its hash.
func (s Store) note(kind string, seen status) string {
	return s.Object(fmt.Sprintf("%s-%016x", kind, seen.stamp))
}

func (s *saver) saveLarge(j *job, seen status, part share) error {
	if j.state.Racy = !waitOut(seen); !j.state.Racy && j.state.Hash == "" {
		if sum, _ := os.ReadFile(s.note("sum", seen)); len(sum) == 2*sha256.Size { // Else it is hashed.
			j.state.Hash = string(sum)
		}
	}
	known := j.state.Hash != "" && !j.state.Racy
	if known && (s.room == nil || s.Holds(*j.state)) {
		return nil
	}
	if id := blobHash(j.blob, seen.size); id != nil {
		if err := s.hash(j, seen, id); err != nil {
			return err
		}
		if known = true; hex.EncodeToString(id.Sum(nil)) == j.blob {
			j.state.Blob = j.blob
			return nil
		}
	}
	err := errNoRoom
	if s.room != nil {
		err = s.copyLarge(j, seen, part)
	}
	if errors.Is(err, errNoRoom) { // The store may hold it under another name.
		if !known {
			if err := s.hash(j, seen, io.Discard); err != nil {
				return err
			}
		}
		if s.room == nil || s.Holds(*j.state) {
			err = nil
		}
	}
	if err == nil {
		j.state.Blob = ""
		if s.room != nil && !j.state.Racy && stampAt(j.path) == seen.stamp && s.room.take(onDisk(1), part) == nil {
			_ = s.replaceFile(s.note("sum", seen), []byte(j.state.Hash)) // It only saves time.
		}
	}
	return err
}

func (s *saver) hash(j *job, seen status, also io.Writer) error {
	sum := sha256.New()
	_, err := s.stream(j.path, seen, 0, io.MultiWriter(sum, also))
	if err == nil {
		j.state.Hash = hex.EncodeToString(sum.Sum(nil))
	}
	return err
}

// stream writes a file from an offset on, and returns how far it got.
func (s *saver) stream(path string, seen status, offset int64, out io.Writer) (int64, error) {
	file, err := openFile(path)
	if err != nil {
		return offset, readFailure(err)
	}
	defer file.Close()
	for buffer := make([]byte, 256<<10); offset < seen.size; {
		if err := s.ctx.Err(); err != nil {
			return offset, err
		}
		piece := buffer[:min(int64(len(buffer)), seen.size-offset)]
		_, err := file.ReadAt(piece, offset)
		if stampAt(path) != seen.stamp {
			return offset, errChanging
		} else if err != nil {
			return offset, readError{err}
		}
		if _, err := out.Write(piece); err != nil {
			return offset, err
		}
		offset += int64(len(piece))
	}
	return offset, nil
}

// copyLarge copies a file, or as much of it as there is time for.
func (s *saver) copyLarge(j *job, seen status, part share) error {
	temp, sum, start, err := s.resume(seen)
	if err != nil {
		return err
	}
	whole, taken := onDisk(seen.size)+blockSize, start // With the state of the hash.
	end := start
	if err = s.room.take(whole-taken, part); err == nil {
		taken = whole
		end, err = s.stream(j.path, seen, start, io.MultiWriter(temp, sum))
	}
	target := ""
	switch {
	case err == nil:
		if j.state.Hash = hex.EncodeToString(sum.Sum(nil)); !s.Holds(*j.state) {
			target = s.Object(j.state.Hash)
		}
	case end > 0 && !j.state.Racy && (errors.Is(err, errNoRoom) || errors.Is(err, s.ctx.Err())):
		state, _ := sum.(encoding.BinaryMarshaler).MarshalBinary() // It cannot fail.
		if _, err := temp.Write(state); err == nil {
			target = s.note("part", seen)
		}
	}
	failure := temp.Close()
	if failure == nil && target != "" {
		if failure = os.Rename(temp.Name(), target); failure == nil {
			s.room.giveBack(max(0, taken-onDisk(end)-blockSize))
			return err
		}
	}
	if os.Remove(temp.Name()) == nil {
		s.room.giveBack(taken)
	}
	return errors.Join(err, failure)
}

// resume takes over the part that an earlier checkpoint left, by a rename that only one process can win.
func (s *saver) resume(seen status) (temp *os.File, sum hash.Hash, offset int64, err error) {
	sum = sha256.New()
	if temp, err = s.createTemp(); err != nil {
		return nil, nil, 0, err
	}
	name := temp.Name()
	if err := temp.Close(); err != nil {
		return nil, nil, 0, err
	}
	_ = os.Rename(s.note("part", seen), name) // Mostly there is none.
	state, _ := sum.(encoding.BinaryMarshaler).MarshalBinary()
	if temp, err = os.OpenFile(name, os.O_RDWR, 0); err != nil {
		return nil, nil, 0, err
	}
	if offset, err = temp.Seek(-int64(len(state)), io.SeekEnd); err == nil {
		if _, err = temp.ReadAt(state, offset); err == nil {
			err = sum.(encoding.BinaryUnmarshaler).UnmarshalBinary(state)
		}
	}
	if err != nil {
		offset, sum = 0, sha256.New()
	}
	_, err = temp.Seek(offset, io.SeekStart)
	if err = errors.Join(err, temp.Truncate(offset)); err != nil {
		return nil, nil, 0, errors.Join(err, temp.Close())
	}
	return temp, sum, offset, nil
}
