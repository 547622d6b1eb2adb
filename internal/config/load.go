package config

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"ssg/internal/locate"
)

// Load reads the config of root, which is a project or the home directory. No root or no file is an empty config.
func Load(root string) (Config, error) {
	if root == "" {
		return Config{}, nil
	}
	return LoadFile(locate.ConfigFile(root))
}

// LoadFile is Parse for the file at path. No file is an empty config.
func LoadFile(path string) (Config, error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	var config Config
	if err == nil {
		config, err = Parse(data)
	} else {
		err = unreadable(errors.Unwrap(err).Error()) // Without the path, which comes below.
	}
	if faults, ok := errors.AsType[*Error](err); ok {
		faults.Path = path
	}
	return config, err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxSize+1))
}
