# Completion for skillrun. In your $PROFILE:
#   skillrun completion powershell | Out-String | Invoke-Expression

Register-ArgumentCompleter -Native -CommandName skillrun, skillrun.exe -ScriptBlock {
    param([string]$word, [System.Management.Automation.Language.CommandAst]$command, [int]$cursor)
    [int]$length = $cursor - $command.Extent.StartOffset
    # skillrun reads the line as a POSIX shell would, where a backslash is an escape.
    [string]$line = $command.Extent.Text.PadRight($length).Substring(0, $length).Replace('\', '/').Replace('"', "'")
    [System.Text.Encoding]$encoding = [Console]::OutputEncoding
    try {
        [Console]::OutputEncoding = [System.Text.UTF8Encoding]::new($false)
        [string[]]$lines = @(skillrun __complete $line 2>$null)
    } finally {
        [Console]::OutputEncoding = $encoding
    }
    # With no results, PowerShell offers paths.
    foreach ($entry in $lines | Select-Object -Skip 1) {
        [string[]]$parts = $entry.Split("`t")
        [string]$text = $parts[0]
        if ($text -notmatch '^[\w.:=/-]+$') {
            $text = "'" + [System.Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
        }
        [System.Management.Automation.CompletionResult]::new($text, $parts[0], 'ParameterValue', $parts[-1])
    }
}
