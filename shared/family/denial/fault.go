package denial

import (
	"cmp"
	"strings"

	"clustertrail/shared/event"
	"clustertrail/shared/lazyre"
)

// fault is what a code or a message shows besides a policy's refusal.
type fault string

const (
	badCredentials fault = "credentials"
	noProvider     fault = "no-provider"
	wrongAudience  fault = "audience"
	// throughKMS is another service's report of a refusal by KMS.
	throughKMS fault = "through-kms"
	// podIdentityUntrusted is EKS's report that it could not assume a pod's role.
	podIdentityUntrusted fault = "pod-identity-trust"
	// keyUnusable is KMS's message that the key is in another region, or its policy refuses.
	keyUnusable fault = "key-unusable"
	// managedSecretKey is a secret that another account cannot decrypt.
	managedSecretKey fault = "managed-secret-key"
	publicAccess     fault = "public-access"
)

const beforeAnyPolicy = "before it looked at any policy"

// faultReasons complete the sentence "AWS refused the call".
var faultReasons = map[fault]string{
	badCredentials:       beforeAnyPolicy,
	noProvider:           beforeAnyPolicy,
	wrongAudience:        beforeAnyPolicy,
	throughKMS:           "because KMS refused the caller",
	podIdentityUntrusted: "because EKS could not assume the associated role",
	keyUnusable:          "because the key is in another region, or its policy refuses",
	managedSecretKey:     "because of the secret's key",
	publicAccess:         "because of S3 Block Public Access",
}

var unknownIssuer = lazyre.New(`No OpenIDConnect provider found in (?:your )?account` +
	`(?: for (?:https://)?([\w-]{1,63}\.[\w./-]{0,300}\w))?`)

// readFault tells the refusals that are not a policy's from each other.
func (s *sample) readFault(refusal event.Denial) {
	switch {
	case s.Named:
		// The rest of AWS's sentence has names that the caller chose.
	case unknownIssuer.MatchString(refusal.Message):
		s.Fault = noProvider
		s.Action = webIdentityAction
		s.Caller.Issuer = cmp.Or(unknownIssuer.FindStringSubmatch(refusal.Message)[1], s.Caller.Issuer)
	case strings.Contains(refusal.Message, "Incorrect token audience"):
		s.Fault = wrongAudience
		s.Action = webIdentityAction
	case event.Unauthenticated(refusal.Code, refusal.Message):
		s.Fault = badCredentials
		s.Harmless = ""
	case strings.Contains(refusal.Message, kmsNotAllowed):
		s.Fault = throughKMS
	case strings.Contains(refusal.Message, "access a secret from a different AWS account"):
		s.Fault = managedSecretKey
		s.Action = cmp.Or(s.Action, "secretsmanager:GetSecretValue")
	case strings.Contains(refusal.Message, "EKS does not have permissions to assume the associated role"):
		s.Fault = podIdentityUntrusted
		s.Action = podIdentityAction
	}
}
