package known

import (
	"cmp"
	"slices"
	"strings"

	"clustertrail/internal/awscli"
	"clustertrail/shared/incident"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
)

const (
	// writerCapture is the name of the program that wrote the message, which every entry may use.
	writerCapture = "writer"
	maxCapture    = 400
	maxQuote      = 600
	// leadIn is how much of what comes before the matched words is quoted with them.
	leadIn = 200
)

var (
	placeholder  = lazyre.New(`\$\{(\w+)(?:\|([^}]*))?\}`)
	optionalPart = lazyre.New(`\[\[.*?\]\]`)
	// logHeader is a logger's time, level and place, which say nothing to a reader.
	logHeader = lazyre.New(`^(?:[IWEF]\d{4} \S+ \d+ \S+\] |time="[^"]*" level=\w+ msg=|level=\w+ msg=)`)
	// requestTrailer follows AWS's own words in an SDK's error.
	requestTrailer = lazyre.New(`(?i)[\s,(]*(?:status code: \d+, request id|\(Service: |Request ?ID: |", ?"\w+": ?|" \w+=).*$`)
)

// Finding words a match as its entry says. The captures in it are redacted, and stay text in commands.
func (m Match) Finding() incident.Finding {
	e := m.Entry
	finding := incident.Finding{
		Rule:       e.Rule,
		Confidence: m.Confidence(),
		Summary:    m.Say(e.Cause),
		Action:     m.Say(e.Action),
		Evidence:   []string{m.Evidence()},
		Fix:        incident.Fix{Summary: m.Say(e.Fix)},
	}
	if m.maybeElsewhere {
		finding.Fix.Summary += " Nothing in the text shows that this is on AWS, so advice about AWS may not apply."
	}
	for _, step := range e.Steps {
		finding.Fix.Steps = append(finding.Fix.Steps, m.step(step))
	}
	return finding
}

// Headline is what people notice.
func (m Match) Headline() string { return m.Say(cmp.Or(m.Entry.Symptom, m.Entry.Title)) }

// Evidence is a sentence that quotes the message.
func (m Match) Evidence() string {
	said := "The log says"
	if writer := m.Capture(writerCapture); writer != "" {
		said = "The log of " + writer + " says"
	}
	if m.Count > 1 {
		said += ", " + logtext.Count(m.Count, "time")
	}
	return said + ": " + m.Quote()
}

// Quote returns the matched words with what is around them, redacted.
func (m Match) Quote() string {
	// Redacting comes before cutting, which could part a secret from its name.
	text := logtext.Redact(m.Message.Text[len(logHeader.FindString(m.Message.Text)):])
	opening, _, _ := strings.Cut(logtext.Redact(m.Words), logtext.Redacted)
	if at := strings.Index(text, opening); at > leadIn && len(text) > maxQuote {
		_, rest, _ := strings.Cut(text[at-leadIn:], " ")
		text = "…" + rest
	}
	return logtext.Cut(text, maxQuote)
}

// Capture returns a capture as it may be shown: redacted, short, and without the SDK's words after AWS's.
func (m Match) Capture(name string) string {
	value := m.Captures[name]
	if strings.Contains(value, " ") {
		value = balanced(requestTrailer.ReplaceAllString(value, ""))
		return logtext.Cut(logtext.Redact(value), maxCapture)
	}
	return logtext.Cut(logtext.RedactEvident(value), maxCapture)
}

// balanced removes the punctuation that ends what was around the words, and keeps what closes a part of them.
func balanced(words string) string {
	for {
		words = strings.TrimRight(strings.TrimSpace(words), "{ .,;")
		if words == "" || !endsInStray(words) {
			return words + strings.Repeat(")", max(unclosed(words, "(", ")"), 0))
		}
		words = words[:len(words)-1]
	}
}

func endsInStray(words string) bool {
	switch last := words[len(words)-1]; last {
	case '"', '\'':
		before := strings.LastIndexByte(words[:len(words)-1], last)
		return before < 0 || before > 0 && !strings.Contains(" ([{=:/", words[before-1:before])
	case ')':
		return unclosed(words, "(", ")") < 0
	case ']':
		return unclosed(words, "[", "]") < 0
	case '}':
		return unclosed(words, "{", "}") < 0
	}
	return false
}

func unclosed(words, opening, closing string) int {
	return strings.Count(words, opening) - strings.Count(words, closing)
}

// Say puts the captures into wording. A capture is never read as wording itself.
func (m Match) Say(wording string) string {
	wording = optionalPart.ReplaceAllStringFunc(strings.TrimSpace(wording), func(part string) string {
		if slices.ContainsFunc(namesIn(part), func(name string) bool { return m.Capture(name) == "" }) {
			return ""
		}
		return part[len("[[") : len(part)-len("]]")]
	})
	said := m.expand(wording, func(string) string { return "" })
	// A writer such as "the kubelet" may start the sentence. A program's own name keeps its case.
	if rest, found := strings.CutPrefix(said, "the "); found {
		return "The " + rest
	}
	return said
}

func (m Match) expand(wording string, absent func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(wording, func(written string) string {
		parts := placeholder.FindStringSubmatch(written)
		if value := cmp.Or(m.Capture(parts[1]), parts[2]); value != "" {
			return value
		}
		return absent(parts[1])
	})
}

func (m Match) step(step Step) incident.Step {
	prose := m.Say(step.Do)
	if len(step.Run) == 0 {
		return incident.Do(prose)
	}
	var unknown []string
	words := make([]string, len(step.Run))
	for n, argument := range step.Run {
		words[n] = m.expand(argument, func(name string) string {
			unknown = append(unknown, strings.ToUpper(name))
			return strings.ToUpper(name)
		})
		// Text from a log must not become an option.
		if !strings.HasPrefix(argument, "-") {
			words[n] = strings.TrimLeft(words[n], "-")
		}
	}
	if unknown != nil {
		slices.Sort(unknown)
		prose += " Replace " + logtext.List(slices.Compact(unknown), len(unknown)) + " first."
	}
	if words[0] == "aws" {
		return incident.Do(prose, awscli.Command(m.Capture("region"), "", words[1:]...))
	}
	return incident.Do(prose, logtext.Command(words...))
}

func namesIn(wording string) []string {
	var names []string
	for _, parts := range placeholder.FindAllStringSubmatch(wording, -1) {
		names = append(names, parts[1])
	}
	return names
}

// capturesUsed lists the captures that the entry's sentences need. A command may name others, which become placeholders.
func (e *Entry) capturesUsed() []string {
	sentences := []string{e.Symptom, e.Cause, e.Action, e.Fix}
	for _, step := range e.Steps {
		sentences = append(sentences, step.Do)
	}
	return namesIn(strings.Join(sentences, "\n"))
}
