package denial

import (
	"strings"

	"github.com/samber/lo"

	"clustertrail/shared/cluster"
	"clustertrail/shared/event"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
)

// The policy types that a message can name.
const (
	identityPolicy        = "identity-based policy"
	serviceControlPolicy  = "service control policy"
	resourceControlPolicy = "resource control policy"
	boundaryPolicy        = "permissions boundary"
	sessionPolicy         = "session policy"
	resourcePolicy        = "resource-based policy"
	trustPolicy           = "role trust policy"
	endpointPolicy        = "VPC endpoint policy"
)

const (
	refusalWords = "not authorized to perform"
	policyTypes  = `((?i:identity-based policy|service control policy|resource control policy|permissions? boundary|` +
		`sessions? policy|resource-based policy|role trust policy|VPC endpoint policy))`
	linkedRoleCode = "ServiceLinkedRoleCreationNotPermitted"
	kmsNotAllowed  = "Access to KMS is not allowed"
	// unquotedName has no space, except in a mask such as <my account> or {my role}.
	unquotedName = `(?:<[^<>"]{1,40}>|\{[\w -]{1,40}\}|[^\s"])+`
	// maxEncoded is the most that STS decodes.
	maxEncoded = 10240
)

// Each part of the sentence is matched where the one before it ended, so that a resource's name cannot pose as a reason.
var (
	actionPart   = lazyre.New(`^:? \\?"?([A-Za-z0-9-]{1,64}:[A-Za-z0-9]{1,100})\\?"?`)
	resourcePart = lazyre.New(`^ on (?:the specified resource|this resource|` +
		`the resource associated with this ciphertext|resource\(s\)|` +
		`resource:? (?:"([^"]*)"|((?:(?:role|user|group|policy|instance profile) )?` + unquotedName + `))|` +
		`(arn:` + unquotedName + `))`)
	implicitPart = lazyre.New(`^[.,]? because no ` + policyTypes + ` allows`)
	explicitPart = lazyre.New(`^[.,]? with an explicit deny(?: in (?:an?|the) ` + policyTypes +
		`(?: transitively through a service control policy)?(?:(?::|,? with policy ARN:) (arn:[\w:/+=,.@-]+))?)?`)
	publicPart = lazyre.New(`^[.,]? because public [\w ()]+? by the ` +
		`(BlockPublic(?:Acls|Policy)|IgnorePublicAcls|RestrictPublicBuckets)`)
	anyReason   = lazyre.New(` (?:because no|with an explicit deny)`)
	encodedPart = lazyre.New(`Encoded authorization failure message: ([\w-]+)(\.\.\.|…)?`)
)

// newSample reads a refusal of the operation whose own action is given.
func newSample(caller cluster.Caller, operation string, refusal event.Denial) sample {
	s := sample{Call: Call{Caller: caller, Code: short(refusal.Code)}, Operation: short(operation)}
	action, rest := namedAction(refusal.Message)
	s.Action = short(spelled(action, operation))
	s.Named = action != ""
	s.readSentence(rest)
	switch {
	case s.Code == "VpceAccessDenied", s.bare() && strings.Contains(refusal.Message, "due to a VPC endpoint policy"):
		s.PolicyType = endpointPolicy
	case s.Named:
	case strings.HasSuffix(s.Code, linkedRoleCode):
		s.Action = linkedRoleAction
	case strings.Contains(refusal.Message, kmsNotAllowed):
		// KMS logs the same failure under its own action, and the two must share an incident.
		s.Action = lo.Ternary(operation == "" || readsOnly(operation), "kms:Decrypt", "kms:GenerateDataKey")
	}
	if strings.Contains(refusal.Message, "Encoded") {
		match := encodedPart.FindStringSubmatch(refusal.Message)
		if whole := match != nil && match[2] == ""; whole && len(match[1]) <= maxEncoded {
			s.Encoded = match[1]
		}
	}
	return s
}

// namedAction returns the action in AWS's sentence and the text after it. Both are empty if there is no such sentence.
func namedAction(message string) (action, rest string) {
	for rest = message; rest != ""; {
		_, rest, _ = strings.Cut(rest, refusalWords[1:]) // Its first letter may be a capital.
		if match := actionPart.FindStringSubmatch(rest); match != nil {
			return match[1], rest[len(match[0]):]
		}
	}
	return "", ""
}

// readSentence reads the resource and the reason that follow the action. Either may be missing.
func (s *sample) readSentence(rest string) {
	if match := resourcePart.FindStringSubmatch(rest); match != nil {
		s.Resource = logtext.Cut(match[1]+withoutPunctuation(match[2]+match[3]), maxResource)
		rest = rest[len(match[0]):]
	}
	if s.readReason(rest) {
		return
	}
	// A name with spaces, or words of the service's own, may come first. Another error's reason must not be taken.
	rest, _, _ = strings.Cut(rest, refusalWords)
	if at := anyReason.FindStringIndex(rest); at != nil {
		s.readReason(rest[at[0]:])
	}
}

// withoutPunctuation drops what closes the sentence around a name, and keeps the brace that closes a mask.
func withoutPunctuation(name string) string {
	name = strings.TrimRight(name, ".,;)'}]")
	if strings.Count(name, "{") > strings.Count(name, "}") {
		return name + "}"
	}
	return name
}

func (s *sample) readReason(text string) (found bool) {
	if match := implicitPart.FindStringSubmatch(text); match != nil {
		s.PolicyType = spelledType(match[1])
	} else if strings.HasPrefix(text, " because the resource does not exist in this Region") {
		s.PolicyType = resourcePolicy
		s.Fault = keyUnusable
	} else if match := publicPart.FindStringSubmatch(text); match != nil {
		s.Params.Setting = match[1]
		s.Fault = publicAccess
	} else if match := explicitPart.FindStringSubmatch(text); match != nil {
		s.Explicit = true
		s.PolicyType = spelledType(match[1])
		s.PolicyARN = logtext.Cut(strings.TrimRight(match[2], ".,:"), maxResource)
	}
	return !s.bare() || s.Fault != "" || s.Explicit
}

func spelledType(words string) string {
	words = strings.ToLower(words)
	switch {
	case strings.HasPrefix(words, "session"):
		return sessionPolicy
	case strings.HasPrefix(words, "permission"):
		return boundaryPolicy
	case strings.HasPrefix(words, "vpc"):
		return endpointPolicy
	}
	return words
}
