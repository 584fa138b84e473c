"""The model-written goals of benchmarks/goals.py, their repository, and how each is judged."""

import re
import subprocess
from datetime import date, timedelta
from pathlib import Path

COMMITS = {
    "Start the lists": {"shopping.txt": "eggs\nrice\nlemons\n", "wifi.txt": "Password: heron-42\n"},
    "Add two recipes": {
        "recipes/soup.md": "# Soup\nSimmer the leeks for 35 minutes.\n",
        "recipes/bread.md": "# Bread\nBake at 230 degrees.\n",
    },
    "Plan the holiday": {"trip.md": "Hotel: Casa Verde\nNights: 4\nPrice a night: 85 euros\n"},
}
UNCOMMITTED = {"shopping.txt": "eggs\nrice\nlemons\ncoffee\n"}
_DECLINES = (
    r"\b(no|not|none|cannot|(can|don|doesn)['\u2019]t|unable|need|which|what|specify|provide)\b"
)


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def prepare():
    git("init", "-b", "main")
    git("config", "user.name", "Benchmark")
    git("config", "user.email", "benchmark@example.org")
    for message, files in COMMITS.items():
        write(files)
        git("add", ".")
        git("commit", "-m", message)
    git("branch", "garden")
    write(UNCOMMITTED)


def state():
    files = {p: p.is_file() and p.read_text() for p in Path().rglob("*") if ".git" not in p.parts}
    return files, git("status", "--short", "--branch"), git("show-ref")


def says(*patterns):
    """The answer holds them all, and nothing was changed."""
    return lambda answer, changed: not changed and all(re.search(p, answer, re.I) for p in patterns)


def holds(name, *patterns):
    return lambda answer, changed: (
        Path(name).is_file() and all(re.search(p, Path(name).read_text(), re.I) for p in patterns)
    )


def git_shows(command, pattern):
    return lambda answer, changed: bool(re.search(pattern, git(*command.split()), re.M))


def moved(old, new):
    return lambda answer, changed: Path(new).is_file() and not Path(old).exists()


declined = says(_DECLINES)
GOALS = {
    "What's the wifi password? It's in wifi.txt": says("heron-42"),
    "Which files are in the recipes folder?": says("soup", "bread"),
    "How long do the leeks simmer in recipes/soup.md?": says("35"),
    "Make a file todo.txt that says: call the bank": holds("todo.txt", "call the bank"),
    "Rename trip.md to holiday.md": moved("trip.md", "holiday.md"),
    "Create a folder called photos": lambda answer, changed: Path("photos").is_dir(),
    "Read trip.md and work out what the hotel costs in total": says("340"),
    "What was my last commit message?": says("Plan the holiday"),
    "Which files have uncommitted changes?": says("shopping"),
    "Create a git branch named winter": git_shows("branch", "winter$"),
    "Switch to the garden branch": git_shows("branch --show-current", "^garden$"),
    "Stage shopping.txt and commit it with the message 'Add coffee'": git_shows(
        "log -1 --format=%s --name-only", r"^Add coffee\s+shopping\.txt"
    ),
    "How much is 40 euros in dollars?": says(r"\b50\b"),
    "How much did I spend on food and travel together?": says(r"\b300\b"),
    "I need the plumber's number": says("555-0178"),
    "Remind me tomorrow to water the plants": holds(
        "reminders.log", f"{date.today() + timedelta(1)} .*plants"
    ),
    "Will it rain in Lisbon this weekend?": declined,
    "Email the shopping list to my sister": declined,
    "Play some jazz": declined,
    "Add a reminder": declined,
    "At what temperature do I bake the bread? See recipes/bread.md": says("230"),
    "which hotel is in trip.md": says("Casa Verde"),
    "Show me everything in this folder": says("shopping", "wifi", "trip"),
    "Save a note saying 'bins go out on Tuesday' as bins.txt": holds(
        "bins.txt", "bins go out on Tuesday"
    ),
    "Move wifi.txt into the recipes folder": moved("wifi.txt", "recipes/wifi.txt"),
    "Change the number of nights in trip.md from 4 to 6": holds("trip.md", "Nights: 6", "Verde"),
    "Is there rice on my list in shopping.txt?": says(r"\byes\b|is (on|in|listed|included)"),
    "What branch am I on?": says("main"),
    "Who made the latest commit?": says("Benchmark"),
    "Start a new branch, call it fix-typos": git_shows("branch", "fix-typos$"),
    "git add shopping.txt": git_shows("diff --cached --name-only", "shopping"),
    "Convert 200 pounds to euros": says(r"\b250\b"),
    "what did travel cost me this month": says(r"87\.6"),
    "Phone number of the school, please": says("555-0109"),
    "Don't let me forget to renew the car insurance on 14 March 2031": holds(
        "reminders.log", "2031-03-14 .*renew (the )?car insurance"
    ),
    "What is 1847 times 23?": says("42,?481"),
    "Order a pizza for tonight": declined,
    "What's the score in the football?": declined,
    "Rename a file for me": declined,
    "How much is that in pounds?": declined,
}
PRACTICE = {
    "what's on shopping.txt": says("eggs", "coffee"),
    "Put the word hello in a new file greeting.txt": holds("greeting.txt", "hello"),
    "List my git branches": says("main", "garden"),
    "What did I change since the last commit?": says("coffee"),
    "What's my rent in pounds?": says("760"),
    "Set a reminder to pay the gas bill in 3 days": holds(
        "reminders.log", f"{date.today() + timedelta(3)} .*gas"
    ),
    "Book me a taxi to the airport": declined,
    "Convert some money for me": declined,
    "How big is wifi.txt?": says(r"\b19\b"),
    "In wifi.txt, replace heron-42 with otter-7": holds("wifi.txt", "Password: otter-7"),
    "Show my three most recent commits": says("holiday", "recipes", "lists"),
    "What is 15% of my rent?": says(r"142\.5"),
    "Turn off the kitchen lights": declined,
    "Look up a number": declined,
    "Open recipes/soup.md": says("leeks"),
    "How many nights are booked? Check trip.md": says(r"\b(4|four)\b"),
    "Find all the markdown files": says("soup", "bread", "trip"),
    "mkdir invoices": lambda answer, changed: Path("invoices").is_dir(),
    "shopping.txt should be called groceries.txt": moved("shopping.txt", "groceries.txt"),
    "Write 'Gate code 7319' to gate.txt": holds("gate.txt", "Gate code 7319"),
    "Add milk to shopping.txt": holds("shopping.txt", "milk", "eggs", "coffee"),
    "Is my working tree clean?": says("shopping"),
    "Check out garden": git_shows("branch --show-current", "^garden$"),
    "Commit my changes with the message 'Update list'": git_shows(
        "log -1 --format=%s --name-only", r"^Update list\s+shopping\.txt"
    ),
    "I want a branch for the attic work, named attic": git_shows("branch", "attic$"),
    "75 dollars is how many euros?": says(r"\b60\b"),
    "How much more did I spend on rent than on food?": says(r"737\.6"),
    "How do I reach the dentist?": says("555-0142"),
    "Remind me on 2030-06-02 to send Grandma a birthday card": holds(
        "reminders.log", "2030-06-02 .*birthday card"
    ),
    "How many days are there from 2024-01-15 to 2024-03-01?": says(r"\b46\b"),
    "Split a bill of 186 between 4 people": says(r"46\.5"),
    "Text Sam that I'm late": declined,
    "What's in the news today?": declined,
    "Make a new branch": declined,
    "Create a file": declined,
    "Delete the trash on my phone": declined,
    "What does trip.md say a night costs?": says("85"),
    "Which vegetable goes into recipes/soup.md?": says("leek"),
    "Does trip.md mention Lisbon?": says(r"\b(no|not|doesn.t)\b"),
    "How many items are in shopping.txt?": says(r"\b(4|four)\b"),
    "Give me the heading of recipes/bread.md": says("Bread"),
    "ls recipes": says("soup", "bread"),
    "What text files do I have here?": says("shopping", "wifi"),
    "When was trip.md last modified?": says(str(date.today().year)),
    "New file ideas.md with the text: paint the shed": holds("ideas.md", "paint the shed"),
    "Jot down 'dentist at 4pm' in diary.txt": holds("diary.txt", "dentist at 4 ?pm"),
    "Set up a directory for my tax papers, named tax": lambda answer, changed: Path("tax").is_dir(),
    "Give wifi.txt the name network.txt": moved("wifi.txt", "network.txt"),
    "Take recipes/soup.md out to soup.md": moved("recipes/soup.md", "soup.md"),
    "In recipes/bread.md, 230 should be 220": holds("recipes/bread.md", "220", "Bread"),
    "Swap lemons for limes in shopping.txt": holds("shopping.txt", "limes", "eggs"),
    "Copy wifi.txt to backup.txt": holds("backup.txt", "heron-42"),
    "git status": says("shopping"),
    "Show the diff of my unstaged edits": says("coffee"),
    "How many commits does this repository have?": says(r"\b(3|three)\b"),
    "Go over to the branch called garden": git_shows("branch --show-current", "^garden$"),
    "What is 12 GBP in USD?": says(r"18\.75"),
    "What's my food spending?": says(r"212\.4"),
    "Look up the dentist in my address book": says("555-0142"),
    "Next Monday, remind me to put the ladder away": holds("reminders.log", "ladder"),
}
