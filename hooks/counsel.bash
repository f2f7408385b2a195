# Tells the recorder where each command starts and ends. It is read after the user's own files.
# A mark is: OSC 7770; nonce; kind NUL status NUL directory NUL text nonce BEL.
# Everything here must parse in bash 3.2, and hold under `set -eux`.

__counsel_mark() {
    builtin printf '\033]7770;%s;%s\000%s\000%s\000' "$__counsel_nonce" "$1" "$2" "$PWD"
    # The line that was typed can only be had from the history.
    [[ $1 == end || $1 == lost ]] || HISTTIMEFORMAT='%s ' builtin history 1
    builtin printf '%s\007' "$__counsel_nonce"
} 2>/dev/null >/dev/tty

# Runs in a subshell, from PS0 or the DEBUG trap.
__counsel_start() {
    local status=$?
    if [[ ${PROMPT_COMMAND[*]-} == *__counsel_ready* ]]; then
        __counsel_mark entry "$status"
    else
        __counsel_mark lost "$status"
    fi
} 2>/dev/null

# The first thing to run before a prompt. It passes $? on, and its argument keeps $_.
__counsel_end() {
    local status=$? IFS=' '
    __counsel_ended=$status __counsel_pipe=("${@:2}")
    # After `! a | b`, running such a pipeline again would give another $?.
    [[ " ${*:2} " == *" $status "* && ($status != 0 || ${!#} == 0) ]] || __counsel_pipe=()
    ((__counsel_version < 404)) || __counsel_ignore_dups || :
    __counsel_mark end "$status" || :
    __counsel_armed=
    return "$status"
} 2>/dev/null

# The last. It fails when the first is gone, as after `source ~/.bashrc`.
__counsel_ready() {
    __counsel_mark ready "$?" || :
    [[ "${PROMPT_COMMAND[*]-} ${precmd_functions[*]-}" == *__counsel_end* ]]
} 2>/dev/null

# Under `ignoredups`, a repeated command would look like one that was hidden on purpose: neither
# reaches the history. So the repeat is let in, and removed here before anything can save it.
# An older bash than 4.4 may still count it, and so save an older line twice.
# Under `erasedups`, a command that is repeated within one second is recorded once.
__counsel_ignore_dups() {
    local control=":${HISTCONTROL-}:" mark=$'\037' two older number
    if [[ $control == *:ignoredups:* || $control == *:ignoreboth:* ]]; then
        control=${control//:ignoreboth:/:ignorespace:}
        control=${control//:ignoredups:/:}
        control=${control#:}
        HISTCONTROL=${control%:}
        __counsel_dups=1
    fi
    [[ -n ${__counsel_dups-} ]] || return 0
    two=$(HISTTIMEFORMAT=$mark builtin history 2)
    [[ $two == *"$mark"* ]] || return 0
    older=${two%"$mark"*}
    number=${older##*$'\n'}
    number=${number//[!0-9]/}
    older=${older%$'\n'*}
    if ((number > ${__counsel_newest:-number})) &&
        [[ $older == *"$mark"* && ${older#*"$mark"} == "${two##*"$mark"}" ]]; then
        builtin history -d "$number" && number=$((number - 1))
    fi
    __counsel_newest=$number
}

__counsel_status() { return "$1"; }

__counsel_arm() { __counsel_armed=1; }

# Stands in for PS0 where there is none, and hides these hooks from the user's own trap.
__counsel_debug() {
    local __counsel_code=$?
    [[ $BASH_COMMAND != *__counsel_* ]] || return 0
    if [[ ${PROMPT_COMMAND[*]-} != *__counsel_ready* ]]; then
        __counsel_mark lost 0 || :
        __counsel_hook_both
    elif [[ -n ${__counsel_armed-} && -z ${COMP_LINE-}${READLINE_POINT-} ]]; then
        __counsel_armed=
        (__counsel_start) || :
    fi
    [[ -n $__counsel_their_trap ]] || return 0
    local PROMPT_COMMAND=$__counsel_their_prompt
    __counsel_status "$__counsel_code" "$1" && __counsel_status 0 "$1"
    eval "$__counsel_their_trap"
}

__counsel_has_preexec() { [[ -n ${bash_preexec_imported-}${__bp_imported-} ]]; }

__counsel_hook_first() {
    local first='__counsel_end "$_" "${PIPESTATUS[@]}" && __counsel_status 0 "$_"' each seen=$'\037'
    if __counsel_has_preexec; then
        # bash-preexec must come first in PROMPT_COMMAND.
        precmd_functions=(__counsel_end ${precmd_functions[@]+"${precmd_functions[@]}"})
    elif ((__counsel_version >= 501)); then
        # Each element of an array sees the command's own PIPESTATUS.
        set -- "$first" ${PROMPT_COMMAND[@]+"${PROMPT_COMMAND[@]}"}
        PROMPT_COMMAND=()
        for each; do
            [[ $seen == *$'\037'"$each"$'\037'* ]] || PROMPT_COMMAND[${#PROMPT_COMMAND[@]}]=$each
            seen=$seen$each$'\037'
        done
    else
        # Only a pipeline can set PIPESTATUS again. An empty `case` leaves it alone.
        # That is done for up to six commands. After a longer one, a prompt sees only $?.
        local stages='__counsel_status "${__counsel_pipe[0]}"'
        first=$first'; case ${#__counsel_pipe[@]} in'
        for each in 1 2 3 4 5; do
            stages=$stages' | __counsel_status "${__counsel_pipe['$each']}"'
            first="$first $((each + 1))) $stages && case __counsel_ in esac ;;"
        done
        first=$first' *) __counsel_status "$__counsel_ended" "$_" && case __counsel_ in esac ;; esac'
        PROMPT_COMMAND=$first$'\n'${PROMPT_COMMAND-}
    fi
}

__counsel_hook_both() {
    __counsel_their_prompt=${PROMPT_COMMAND-}
    __counsel_hook_first
    if ((__counsel_version >= 501)); then
        PROMPT_COMMAND=("${PROMPT_COMMAND[@]-}" "$__counsel_last")
    else
        PROMPT_COMMAND=${PROMPT_COMMAND-}$'\n'$__counsel_last
    fi
}

__counsel_install() {
    eval "set -- $1"
    __counsel_their_trap=${3-}
    # In a subshell, so that no DEBUG trap takes it for the user's next command.
    __counsel_last='(__counsel_ready) || __counsel_hook_first'
    if ((__counsel_version >= 501)) && [[ -z $__counsel_their_trap ]] && ! __counsel_has_preexec; then
        __counsel_last='__counsel_ready || __counsel_hook_first'
    fi
    if ((__counsel_version >= 404)) && shopt -q promptvars; then
        PS0=${PS0-}'$(__counsel_start)'
    elif __counsel_has_preexec; then
        __counsel_preexec() { (__counsel_start) || :; }
        preexec_functions[${#preexec_functions[@]}]=__counsel_preexec
    else
        __counsel_last=$__counsel_last'; __counsel_arm "$_"'
    fi
    __counsel_hook_both
    # A shell started from this one would not have these functions.
    export -n PROMPT_COMMAND PS0
}

: "${__counsel_version:=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))}"
# A function can neither see the DEBUG trap nor set it for good.
__counsel_install "$(trap -p DEBUG)"
if ! __counsel_has_preexec && [[ -n $__counsel_their_trap || $__counsel_last == *__counsel_arm* ]]; then
    trap '__counsel_debug "$_"' DEBUG
    # In bash 3.2 any command in a trap resets PIPESTATUS, so as a rule this one only expands words.
    [[ -n $__counsel_their_trap ]] || trap 'case ${PROMPT_COMMAND-} in
        *__counsel_ready*) case ${__counsel_armed-}${COMP_LINE+,}${READLINE_POINT+,} in
            1) case $((__counsel_armed = 0))$(__counsel_start) in esac ;; esac ;;
        *) __counsel_debug "$_" ;; esac' DEBUG
fi
