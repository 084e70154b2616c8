from dotsrs._cli import main

main()
