# Managed by ssg. "ssg init" rewrites this file.
#
# Stands in for bash, through bash.cmd: asks ssg about the command of a -c, then runs the real bash.
# It has to run on Windows PowerShell 5.1.
$ErrorActionPreference = 'Stop'

# Reads the arguments as bash does, and returns the command that they hold, if any.
function Find-Command([string[]] $Words) {
    $hasCommand = $false
    for ($i = 0; $i -lt $Words.Count; $i++) {
        $word = $Words[$i]
        if ($word -cmatch '^--?$') { $i++; break }
        if ($word -cmatch '^--?(rcfile|init-file)$') { $i++; continue }
        if ($word -cmatch '^--|^-(login|noediting|noprofile|norc|posix|restricted|verbose)$') { continue }
        if ($word -cnotmatch '^[-+]') { break }
        if ($word.Contains('c')) { $hasCommand = $true }
        $i += ($word -creplace '[^oO]').Length # Each takes the next argument as its value.
    }
    if ($hasCommand -and $i -lt $Words.Count) { $Words[$i].Trim() }
}

function Get-Verdict([string] $Command) {
    $directory = [Environment]::CurrentDirectory
    $variables = @{ '@HOME_VARIABLE@' = "@HOME@" }
    foreach ($name in '@VARIABLES@'.Split(' ')) {
        $value = [Environment]::GetEnvironmentVariable($name)
        if ($value) { $variables[$name] = $value }
    }
    $request = [ordered]@{
        layer = 'shell'; tool = 'shell'; input = @{ command = $Command }; program = 'bash'; cwd = $directory
        workspace = $(if ($env:SSG_WORKSPACE) { $env:SSG_WORKSPACE } else { $directory }); env = $variables
    }
    $start = New-Object Diagnostics.ProcessStartInfo -Property @{
        FileName = "@BINARY@"; Arguments = 'eval'; UseShellExecute = $false
        RedirectStandardInput = $true; RedirectStandardOutput = $true; StandardOutputEncoding = [Text.Encoding]::UTF8
    }
    $ssg = [Diagnostics.Process]::Start($start)
    $line = [Text.Encoding]::UTF8.GetBytes((ConvertTo-Json $request -Compress) + "`n")
    $ssg.StandardInput.BaseStream.Write($line, 0, $line.Length)
    $ssg.StandardInput.Close()
    ConvertFrom-Json $ssg.StandardOutput.ReadToEnd()
}

# The bash.exe in Windows' own directories starts WSL, which has another file system.
function Find-Bash {
    $found = @(Get-Command bash.exe -CommandType Application -All -ErrorAction SilentlyContinue | ForEach-Object Source)
    $found + "$env:ProgramFiles\Git\bin\bash.exe" |
        Where-Object { $_ -notmatch '\\(System32|WindowsApps)\\' -and (Test-Path -LiteralPath $_) } |
        Select-Object -First 1
}

function Stop-Wrapper([string] $Message, [int] $Status) {
    [Console]::Error.WriteLine($Message)
    exit $Status
}

# $args has been through PowerShell's parameter parsing, which splits -a:b and drops --.
$all = [Environment]::GetCommandLineArgs()
$words = @($all | Select-Object -Skip ([Array]::IndexOf($all, '-File') + 2))

$command = Find-Command $words
if ($command) {
    try { $verdict = Get-Verdict $command } catch { $verdict = $null }
    if (-not $verdict.decision) { Stop-Wrapper "ssg blocked this command: ssg gave no verdict; run 'ssg doctor'" 126 }
    if ($verdict.decision -cnotin 'allow', 'log', 'shadow', 'ask') {
        $rule = if ($verdict.rule_id) { " ($($verdict.rule_id))" }
        Stop-Wrapper "ssg blocked this command${rule}: $($verdict.reason)" 126
    }
}

$bash = Find-Bash
if (-not $bash) { Stop-Wrapper 'ssg: bash.exe is not on PATH; install Git for Windows' 127 }
# Windows PowerShell drops quotes from a program's arguments, so the command line is built here.
$quoted = $words | ForEach-Object { '"' + ($_ -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"' }
$process = [Diagnostics.Process]::Start((New-Object Diagnostics.ProcessStartInfo -Property @{
    FileName = $bash; Arguments = $quoted -join ' '; UseShellExecute = $false
}))
$process.WaitForExit()
if ($command -and $verdict.checkpoint) { & "@BINARY@" hook wrap "@HOME@" $verdict.checkpoint }
exit $process.ExitCode
