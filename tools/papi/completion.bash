# SPDX-License-Identifier: BSD-3-Clause
# Completion of papi, for bash-completion. It learns commands and options from papi's own help.
# shellcheck shell=bash

# Offer the lines of standard input that complete $cur, or its last item after a comma.
# compgen -W is not used, because it would run any command substitution in the lines.
_papi_offer()
{
	local line item=${cur##*,} before

	before=${cur%"$item"}
	while IFS= read -r line; do
		[[ $line != "$item"* ]] || COMPREPLY+=("$before$line")
	done
	__ltrim_colon_completions "$cur"
}

# Print the placeholder, such as FILE, that the help text $help gives for the argument of option $1.
_papi_placeholder()
{
	awk -v option="$1" '/^  (-.,|   ) --/ {
		name = $1 ~ /^--/ ? 1 : 2
		if (($1 == option "," || $name == option) && $(name + 1) ~ /^[A-Z]+$/)
			print $(name + 1)
	}' <<<"$help"
}

_papi_argument()
{
	case $1 in
	EVENT*) _papi_offer < <("$papi" list --names 2>/dev/null) ;;
	METRIC*) _papi_offer < <("$papi" list --metrics --names 2>/dev/null) ;;
	COMP) _papi_offer < <("$papi" list 2>/dev/null |
		awk 'NR > 1 && $2 != "preset" && $2 != "user" && !seen[$2]++ { print $2 }') ;;
	PID*) _papi_offer < <(cd /proc && printf '%s\n' [0-9]*) ;;
	CPUS) _papi_offer < <(seq 0 $(($(getconf _NPROCESSORS_CONF) - 1))) ;;
	USER) _papi_offer < <(compgen -u) ;;
	GROUP) _papi_offer < <(compgen -g) ;;
	FILE | PAGE) _filedir ;;
	DIR) _filedir -d ;;
	esac
}

# Print the position of the first operand in $words, or of the word to complete if there is none.
_papi_first_operand()
{
	local i

	for ((i = 2; i < cword; i++)); do
		[[ ${words[i]} == -* ]] || break
		if [[ ${words[i]} == -- ]]; then
			((i++))
			break
		fi
		[[ ! $(_papi_placeholder "${words[i]}") ]] || ((i++))
	done
	echo "$i"
}

# Hand the words from position $1 on to the completion of the command that they start with.
_papi_command()
{
	local position=0 wanted passed=

	# Find position $1 of $words in COMP_WORDS, which has more items: bash also splits at colons.
	printf -v wanted %s "${words[@]:0:$1}"
	while ((${#passed} < ${#wanted})); do
		passed+=${COMP_WORDS[position++]}
	done
	_command_offset "$position"
}

_papi()
{
	local cur prev words cword split papi help usage placeholder operand

	_init_completion -s -n : || return
	papi=${words[0]}
	__expand_tilde_by_ref papi
	if ((cword == 1)) || [[ $cword == 2 && $prev == help ]]; then
		_papi_offer < <("$papi" --help | awk '/^  [a-z]/ { print $1 }'; printf '%s\n' help --help --version)
		return
	fi

	help=$("$papi" "${words[1]}" --help 2>/dev/null) || return
	usage=${help%%$'\n'*}
	operand=$(_papi_first_operand)
	if [[ $usage == *COMMAND* ]] && ((operand < cword)); then
		_papi_command "$operand"
		return
	fi
	placeholder=$(_papi_placeholder "$prev")
	if [[ $placeholder ]]; then
		_papi_argument "$placeholder"
	elif $split; then
		return
	elif [[ $cur == -* ]]; then
		_papi_offer < <(sed -En 's/^  (-.,|   ) (--[^ ]+).*/\2/p' <<<"$help")
	else
		case $usage in
		*COMMAND*) _papi_command "$cword" ;;
		*PATTERN*) _papi_argument EVENT ;;
		*RIGHT*) _papi_offer < <(sed -En '/^Rights:/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help") ;;
		*FILE* | *DIR*) _filedir ;;
		esac
	fi
}

complete -F _papi papi
