from training.speech.stages import main

main()
