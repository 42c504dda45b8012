package filter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
)

// FormatVersion is the version of the model files that [Model.Save] writes. Later
// releases read every earlier version.
const FormatVersion = 1

const (
	formatName   = "ssvr-model"
	maxModelSize = 64 << 20
)

// An envelope is a model file. Its checksum is of Model without white space, so that
// indenting the file or changing its line ends does no harm.
type envelope struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	CRC32   uint32          `json:"crc32"`
	Model   json.RawMessage `json:"model"`
}

// Save writes a valid model as one line of JSON.
func (m *Model) Save(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return err
	}
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(envelope{formatName, FormatVersion, crc32.ChecksumIEEE(body), body})
}

// notFinite matches the ways in which JSON writers spell such a number.
var notFinite = regexp.MustCompile(`[:,\[]\s*(-?(NaN|Inf(inity)?)|-?[\d.]+[eE]\+?(39|[4-9]\d|\d{3,}))\s*[,\]}]`)

// ReadModel reads what [Model.Save] wrote. It checks the file, but leaves
// [Model.Validate] to the caller, so it also reads a model whose features are missing.
func ReadModel(r io.Reader) (*Model, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxModelSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxModelSize {
		return nil, fmt.Errorf("not an ssvr model: a model has at most %d MiB", maxModelSize>>20)
	}
	damaged := func(cause error) (*Model, error) {
		if notFinite.Match(text) {
			cause = errors.New("it holds a number that is not finite")
		}
		return nil, fmt.Errorf("the model is damaged: %w", cause)
	}
	var file envelope
	err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &file)
	switch {
	case file.Format != formatName && !bytes.Contains(text, []byte(`"`+formatName+`"`)):
		return nil, errors.New("not an ssvr model")
	case file.Version > FormatVersion:
		return nil, fmt.Errorf("the model is newer than this program: its format is version %d, and this program reads up to %d", file.Version, FormatVersion)
	case err != nil:
		return damaged(err)
	}
	var body bytes.Buffer
	if json.Compact(&body, file.Model) != nil || file.Version < 1 || crc32.ChecksumIEEE(body.Bytes()) != file.CRC32 {
		return damaged(errors.New("its checksum or version does not match its contents"))
	}
	m := new(Model)
	if err := json.Unmarshal(body.Bytes(), m); err != nil {
		return damaged(err)
	}
	return m, nil
}

// Load reads a model and makes a filter of it.
func Load(r io.Reader) (*Filter, error) {
	m, err := ReadModel(r)
	if err != nil {
		return nil, err
	}
	return New(m)
}
