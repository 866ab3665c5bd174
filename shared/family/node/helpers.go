package node

import (
	"errors"
	"time"

	"clustertrail/shared/account"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

// maxQuote is the most characters of a line that are kept.
const maxQuote = 500

// quote makes a line from a node fit to keep.
func quote(line string) string { return logtext.Cut(logtext.Redact(line), maxQuote) }

// optional lets a check go on without something that is not applicable.
func optional(err error) error {
	if errors.Is(err, rule.ErrNotApplicable) {
		return nil
	}
	return err
}

// recallFor is how long a conclusion that took many reads serves further instances of the same kind.
const recallFor = 20 * time.Minute

// recall is account.Recall for work that can fail. A failure is not kept beyond this examination.
func recall[T any](r *account.Reader, what string, goodFor time.Duration, work func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	found := account.Recall(r, what, func() (answer, time.Duration) {
		value, err := work()
		if err != nil {
			goodFor = 0
		}
		return answer{value, err}, goodFor
	})
	return found.value, found.err
}

func hasRule(id string) func(finding) bool { return func(f finding) bool { return f.Rule == id } }
